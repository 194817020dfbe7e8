"""jit-bench's checks and reports. No test depends on how long anything takes."""

import json
import os
import statistics
import subprocess
from pathlib import Path

import pytest

HERE = Path(__file__).parent
QUICK = ["--time", 1]


def report(bench, *arguments):
    return json.loads(bench(*arguments, *QUICK, "--json"))


def test_figures_of_a_row_agree(bench):
    (row,) = report(bench, "sum", "--shape", "64x1000", "--axis", 1)["rows"]
    assert row["request"] == "sum --dtype f32 --shape 64x1000 --axes 1"
    assert row["form"] == "row"
    assert row["gb_per_s"] * row["time_us"] * 1e3 == pytest.approx(64 * 1001 * 4, 1e-5)
    assert row["ratio"] == pytest.approx(row["roof_gb_per_s"] / row["gb_per_s"], 1e-5)
    assert row["compile_ms"] > 0
    assert row["code_bytes"] > 0


@pytest.mark.parametrize(
    ("flags", "versus"),
    [
        ("--threads 2 --versus threads", {"cpu": "native", "threads": 1}),
        ("--threads 2 --cpu x86-64 --versus cpu", {"cpu": "native", "threads": 2}),
    ],
)
def test_versus_and_cache_hit(bench, flags, versus):
    found = report(bench, "max", "--shape", 500000, "--cache-hit", *flags.split())
    (row,) = found["rows"]
    assert (found["threads"], found["versus"]) == (2, versus)
    assert row["speedup"] == pytest.approx(row["versus_time_us"] / row["time_us"], 1e-5)
    assert row["cache_hit_ns"] > 0


@pytest.mark.parametrize("kind", ["offset", "constant", "zero", "sorted"])
@pytest.mark.parametrize("dtype", ["f16", "f64", "u8"])
def test_kinds_of_data_race_noise(bench, kind, dtype):
    typed = f"var_mean --shape 30x700 --axis 1 --dtype {dtype} --data {kind} --versus noise"
    (row,) = report(bench, *typed.split())["rows"]
    assert row["request"].endswith(f"--data {kind}")
    assert row["over_noise"] == pytest.approx(row["time_us"] / row["versus_time_us"], 1e-5)


def test_the_reference_has_no_variance_in_long_constant_data(bench):
    (row,) = report(bench, "var", "--shape", 33002, "--dtype", "f64", "--data", "constant")["rows"]
    assert "error" not in row


def test_regret_names_a_candidate_that_can_be_forced(bench, dump):
    typed = ["max", "--shape", "9x5", "--axis", 1]
    (row,) = report(bench, *typed, "--regret")["rows"]
    assert row["over_best"] >= 1
    assert "form" in report(bench, *typed, "--candidate", int(row["best_candidate"]))["rows"][0]

    def panel(candidate):
        lines = dump(*typed, "--candidate", candidate).splitlines()
        return [line for line in lines if line.startswith("panel")]

    assert panel(0) != panel(1)
    assert "but the last of this request is" in dump.refuses(*typed, "--candidate", 999)


def test_summary_sets_arithmetic_apart(bench, tmp_path):
    names = ['a "b" \\ \u00e9\x01', "b", "again", "c", "d"]
    ops = ["sum", "max", "max", "logsumexp", "prod"]
    lines = [f"{name}\t{op}\tf32\t999\n" for name, op in zip(names, ops, strict=True)]
    (tmp_path / "suite").write_text("".join(lines), "utf-8")
    found = report(bench, "--suite", "suite")
    rows, summary = found["rows"], found["summary"]
    ratios = [row["ratio"] for row in rows[:3]]
    assert [row["name"] for row in rows] == names
    assert summary["ratio"]["median"] == statistics.median(ratios)
    assert summary["ratio"]["worst"] == max(ratios)
    assert summary["ratio"]["geometric_mean"] == pytest.approx(
        statistics.geometric_mean(ratios), 1e-5
    )
    assert summary["ratio_logsumexp"]["worst_name"] == "c"
    assert summary["ratio_prod"]["worst_name"] == "d"
    assert (rows[2]["compile_ms"], summary["compile_ms"]["rows"]) == (None, 4)

    table = bench("--suite", "suite", *QUICK)
    assert table.count("--shape 999") == 5
    assert "x roof, logsumexp" in table


def test_sweep_passes_its_checks(bench):
    count = 300 if os.environ.get("REDJIT_FULL") == "1" else 25
    rows = report(bench, "--sweep", count, "--seed", 3)["rows"]
    assert len(rows) == count
    for row in rows:
        assert 0.999 * 2**16 < row["gb_per_s"] * row["time_us"] * 1e3 < 1.001 * 2**26


@pytest.mark.parametrize(
    "typed",
    [
        "sum,mean,var,logsumexp --shape 0x3 --axis 0",
        "sum --shape 0x3 --axis 1",
        "var_mean --shape ()",
        "nanvar,nanargmin,nanmax,nanlogsumexp --shape 500x2 --axis 1 --correction 1",
        "sum,prod,mean,sum_square --shape 5x999 --axis 1 --dtype i32 --out-dtype i8",
        "sum,mean --shape 5x999 --axis 1 --out-dtype i32",
        "sum_square --shape 5x999 --axis 1 --dtype u8 --out-dtype f16",
        "argmax --shape 9x999 --axis -1 --dtype u8 --last-index --keepdims",
        "mean --shape 100x51 --strides 1,-1 --axis 1",
        "tile --shape 4x5 --multiples 2,1,3 --layout f",
        "tile --shape 4x5 --multiples 0",
        "var,std --dialect torch --shape 9x5 --axis 1",
        "var --dialect nd4j --shape 9x1 --axis 1 --correction 1",
        "sum(dialect=onnx,axes=[]) --shape 4x5",
        "sum(axes=[]) --shape 4x5",
        "ReduceSum --dialect onnx --shape 4x500 --dtype u8",
        "ArgMax --dialect onnx --shape 4x5",
        "sum_square(dialect=onnx,noop_with_empty_axes=true) --shape 4x5",
        "mean(dialect=mindspore,axes=[1],reduce_to_end=true) --shape 4x4x4",
        "sum(dialect=nd4j,context_axes=[1]) --shape 4x5",
        "tile --dialect mindspore --shape 4x5 --multiples 2",
        "broadcast(shape=[2,4,5]) --shape 4x1",
        "broadcast_gradient(shape=[4,1]) --shape 2x4x5",
        "tile_gradient --shape 8x15 --multiples 2,3 --layout f",
        "tile_gradient(shape=[5]) --shape 2x15 --multiples 2,3",
    ],
)
def test_edges_pass_their_checks(bench, typed):
    assert "form" in report(bench, *typed.split())["rows"][0]


def test_suite_takes_framework_names_and_op_text(bench, tmp_path):
    ops = ["ReduceMean", "Tile", "var(axes=[0], keepdims=false)"]
    lines = [f"a,{op},f32,4x5,{axes}\n" for op, axes in zip(ops, ["1", "2,3", ""], strict=True)]
    (tmp_path / "suite").write_text("".join(lines))
    rows = report(bench, "--suite", "suite", "--dialect", "onnx")["rows"]
    assert [row["request"].split("'")[1] for row in rows] == [
        "v1:mean(dialect=onnx, axes=[1])",
        "v1:tile(dialect=onnx, multiples=[2,3])",
        "v1:var(dialect=onnx, axes=[0], keepdims=false)",
    ]


@pytest.fixture(scope="module")
def faulty_library(tmp_path_factory):
    library = tmp_path_factory.mktemp("faulty") / "faulty.so"
    include = f"-I{HERE.parents[1] / 'include'}"
    subprocess.run(
        ["cc", "-shared", "-fPIC", include, HERE / "faulty.c", "-o", library], check=True
    )
    return {**os.environ, "LD_PRELOAD": str(library), "ASAN_OPTIONS": "verify_asan_link_order=0"}


@pytest.mark.parametrize(
    "op",
    [
        "sum",
        "var",
        "max",
        "argmax",
        "logsumexp",
        "tile --multiples 2",
        "var --dialect torch",
        "tile_gradient --multiples 2,5",
        "mean --where 50 --weights 40x1 --byte-swapped",
        "layer_norm --weights 50 --bias 50",
        "rms_norm --in-place",
        "normalize",
        "softmax --axis 0",
        "log_softmax --dtype f64",
    ],
)
def test_wrong_result_is_caught_and_not_timed(bench, faulty_library, op):
    done = bench.run(*op.split(), "--shape", "40x50", "--json", env=faulty_library)
    assert done.returncode == 1
    assert f"wrong result: {op.split()[0]}[0]" in done.stderr
    assert set(json.loads(done.stdout)["rows"][0]) == {"name", "request", "error"}


@pytest.mark.parametrize(
    ("op", "output", "bit", "name"),
    [
        ("softmax", 0, 5, "softmax"),
        ("layer_norm --with-stats", 1, 12, "mean"),
        ("layer_norm --with-stats", 2, 12, "inverse_std"),
    ],
)
def test_small_errors_and_wrong_statistics_are_caught(bench, faulty_library, op, output, bit, name):
    environment = {**faulty_library, "FAULTY_OUTPUT": str(output), "FAULTY_BIT": str(bit)}
    assert f"wrong result: {name}[0]" in bench.refuses(
        *op.split(), "--shape", "4x50", env=environment
    )


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("", "exactly one of"),
        ("sum --shape 4 --sweep 3", "exactly one of"),
        ("--sweep 3 --dtype f64", "--dtype is for one request"),
        ("--sweep 3 --dialect onnx", "--dialect is for one request"),
        ("--suite suite --axes 0", "--axes is for one request"),
        ("ReduceMax --dialect onnx --shape 0x3 --axis 0", "lacks the extremes of no elements"),
        ("sum(dialect=mindspore,axes=[0],reduce_to_end=true,coeff=2) --shape 4", "lacks coeff"),
        ("--sweep 0", "--sweep: '0'"),
        ("sum --shape 4 --seed 2", "--seed is for --sweep"),
        ("sum --shape 4 --threads 0", "--threads: '0'"),
        ("sum --shape 4 --versus threads", "needs --threads"),
        ("sum --shape 4 --versus cpu", "needs --cpu"),
        ("--sweep 3 --cpu pentium9", "pentium9"),
        ("sum --shape 10000000x10000000", "the machine has"),
    ],
)
def test_refusals(bench, typed, cause):
    assert cause in bench.refuses(*typed.split())


def test_progress_goes_to_a_terminal(bench):
    screen, terminal = os.openpty()
    done = bench.run("sum", "--shape", 100, *QUICK, stderr=terminal)
    os.close(terminal)
    assert done.returncode == 0
    assert b"1/1 request" in os.read(screen, 1000)
    os.close(screen)
