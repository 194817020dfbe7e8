"""`?` in the tools. No test depends on how long anything takes."""

import json
import shlex
import statistics

import numpy as np
import pytest

TOKENS = ["mean", "--shape", "?x?x384", "--axis", 1]


def report(bench, *arguments):
    return json.loads(bench(*arguments, "--time", 1, "--json"))


@pytest.mark.parametrize(
    ("stage", "sign"),
    [
        ("plan", "variant   2"),
        ("dot", "?"),
        ("ir", "ptr %shape"),
        ("opt", ".measure"),
        ("asm", "pool:"),
        ("header", "shape [?,?,384]"),
    ],
)
def test_every_stage(dump, stage, sign):
    assert sign in dump(*TOKENS, "--symbol", "pool", "--emit", stage)


@pytest.mark.parametrize(
    ("flags", "stated"),
    [
        ("sum --shape '(?, 3)'", "shape [?,3], strides [3,1]"),
        ("sum --shape 4x5 --strides ?,1", "shape [4,5], strides [?,1]"),
        ("sum --shape 3x?x5 --layout f", "strides [1,3,?]"),
        ("sum --shape ?x?x3 --layout step:1,2,-1", "strides [?,6,-1]"),
        ("broadcast(shape=[?,5]) --shape 5", "outputs[0] f32, shape [?,5]"),
    ],
)
def test_ways_to_leave_a_number_open(dump, flags, stated):
    header = dump(*shlex.split(flags), "--emit", "header")
    assert stated in header
    assert "const int64_t *shape" in header


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("sum --shape ??", "not a list"),
        ("sum --shape ?3", "not a list"),
        ("sum --shape 3 ?", "a list is one argument"),
        ("sum --shape 3 --axes ?", "--axes"),
        ("tile --shape 3 --multiples ?", "--multiples"),
        ("sum --shape ?x3 --strides ?", "strides"),
        (f"sum --shape ?x{-(2**63)}", "cannot be negative"),
        (f"sum --shape ? --strides {-(2**63)}", "overflows"),
        ("sum --shape " + "x".join("?" * 17), "up to 16"),
    ],
)
def test_dump_refuses(dump, flags, message):
    assert message in dump.refuses(*flags.split())


def test_run_refuses(run, tmp_path):
    np.save(tmp_path / "x.npy", np.ones(3))
    assert "holds a ?" in run.refuses("broadcast(shape=[?,3])", "x.npy")


@pytest.mark.parametrize(
    ("flags", "moved"),
    [
        ("sum --shape ?x?x8 --sizes 3x5 --axis 1", 120 * 4 + 128),
        ("sum --shape ?x? --sizes 3x5 --layout f --threads 2", 15 * 4 + 64),
        ("max --shape ?x4 --strides ?,1 --sizes 3,-10", 24 * 4 + 64),
        ("broadcast(shape=[?,?]) --shape ? --sizes 5,7", 5 * 4 + 192),
    ],
)
def test_bench_runs_at_the_sizes_and_prints_them(bench, flags, moved):
    """The bytes that are moved count whole cache lines of output."""
    (row,) = report(bench, *flags.split())["rows"]
    assert row["gb_per_s"] * row["time_us"] * 1e3 == pytest.approx(moved, 1e-5)
    assert "?" in row["request"]
    assert bench(*shlex.split(row["request"]), "--list") == f"request\t{row['request']}\n"


def test_bench_compiles_what_was_stated(bench):
    def code(*flags):
        return report(bench, "sum", *flags)["rows"][0]["code_bytes"]

    exact = code("--shape", 99)
    assert code("--shape", "?", "--sizes", 99) > exact
    assert code("--shape", "?", "--sizes", 99, "--versus", "flexible") == exact


@pytest.mark.parametrize("kind", ["flexible", "policy"])
def test_versus_another_kind(bench, tmp_path, kind):
    rows = ["sum\tf32\t70x3\t0", "max\tu8\t9x80\t1\tstep:2,-1", "tile\ti16\t5x70\t2,3\tf"]
    rows += ["broadcast(shape=[4,6,70])\tf32\t1x70", "tile_gradient(multiples=[2])\tf32\t140"]
    (tmp_path / "suite").write_text("".join(f"r{i}\t{row}\n" for i, row in enumerate(rows)))
    found = report(bench, "--suite", "suite", "--versus", kind)
    ratios = [row["versus_time_us"] / row["time_us"] for row in found["rows"]]
    summary = found["summary"]["over_exact"]
    assert (found["kernel"], found["versus"]["kernel"]) == ("exact", kind)
    assert [row["over_exact"] for row in found["rows"]] == pytest.approx(ratios, 1e-5)
    assert summary["median"] == pytest.approx(statistics.median(ratios), 1e-5)
    assert summary["worst"] == pytest.approx(max(ratios), 1e-5)
    assert "speedup" not in found["summary"]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("sum --shape ?x?", "2, not 0"),
        ("sum --shape ?x3 --sizes 4x3", "1, not 2"),
        ("sum --shape ? --sizes -1", "cannot be negative"),
        ("sum --shape ? --sizes ?", "not a list"),
        ("sum --shape 4 --sizes 4", "for a request with ?"),
        ("max --shape ? --sizes 0", "empty"),
        ("broadcast(shape=[5]) --shape ? --sizes 1", "never broadcast"),
        ("--sweep 1 --sizes 4", "for one request"),
    ],
)
def test_bench_refuses(bench, flags, message):
    assert message in bench.refuses(*flags.split())
