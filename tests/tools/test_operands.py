"""Masks, weights, initial values and byte order in jit-dump and jit-bench."""

import ctypes
import json
import shlex
import subprocess
from pathlib import Path

import numpy as np
import pytest

MASKS = Path(__file__).parents[2] / "tools" / "bench" / "masks.tsv"
WEIGHTED = "sum,mean,var,std,l1,l2,sum_square,weight_sum,count"


def report(bench, typed):
    return json.loads(bench(*shlex.split(typed), "--time", 1, "--json"))


@pytest.mark.parametrize(
    ("typed", "understood"),
    [
        ("sum --shape 2x3 --where '(3,)'", "sum --dtype f32 --shape 2x3 --where 3"),
        (
            "mean --shape 2x3 --dtype u8 --weights 2x1 --where '()'",
            "mean --dtype u8 --shape 2x3 --where '()' --weights 2x1 --weights-dtype f32",
        ),
        (
            "var --shape 2x3 --dtype f16 --weights 2x3 --weights_strides 1,2 --byte_swapped",
            "var --dtype f16 --shape 2x3 --byte-swapped --weights 2x3 --weights-strides 1,2"
            " --weights-dtype f16",
        ),
        (
            "sum --shape ?x3 --where ?x3 --where-strides ?,1 --sizes 4,5",
            "sum --dtype f32 --shape '?x3' --where '?x3' --where-strides '?,1' --sizes 4,5",
        ),
        ("max --shape 3 --initial -inf", "'v1:max(initial=-inf)' --dtype f32 --shape 3"),
        (
            f"'min(initial=1)' --shape 3 --dtype u64 --initial {2**64 - 1}",
            f"'v1:min(initial={2**64 - 1})' --dtype u64 --shape 3",
        ),
    ],
)
def test_requests_print_as_arguments_that_read_back(bench, typed, understood):
    assert bench("--list", *shlex.split(typed)) == f"request\t{understood}\n"
    assert bench("--list", *shlex.split(understood)) == f"request\t{understood}\n"


@pytest.mark.parametrize(
    ("typed", "words"),
    [
        ("sum --shape 4x5 --where 4", ["(4)", "(4, 5)"]),
        ("sum --shape 4x5 --weights 1x4x5", ["(1, 4, 5)", "(4, 5)"]),
        ("sum --shape 4x5 --where 4x-5", ["--where", "-5"]),
        ("sum --shape 4x5 --weights-dtype f64", ["--weights-dtype needs --weights"]),
        ("sum --shape 4x5 --where-strides 5,1", ["--where-strides needs --where"]),
        ("max --shape 4x5 --weights 5", ["max", "weights"]),
        ("tile --shape 4 --multiples 2 --where 4", ["tile"]),
        ("mean --shape 4 --initial 0", ["initial"]),
        ("max --shape 4 --dtype u8 --initial 256", ["initial", "u8"]),
        ("max --shape 4 --initial low", ["--initial", "low"]),
    ],
)
def test_bad_operands_are_named(dump, typed, words):
    message = dump.refuses(*shlex.split(typed))
    assert [word for word in words if word not in message] == []


def test_exported_kernel_takes_strided_operands_and_swapped_data(dump, tmp_path):
    typed = (
        "mean --shape ?x?x5 --axis 1 --byte-swapped --where ?x?x1 --where-strides 1,?,0"
        " --weights ?x5 --weights-dtype u8 --symbol pool --emit obj -o pool.o"
    )
    dump(*typed.split())
    subprocess.run(["ld", "-shared", "pool.o", "-o", "pool.so"], cwd=tmp_path, check=True)
    random = np.random.default_rng(5)
    x = random.random((3, 41, 5)).astype(">f4")
    mask = np.asfortranarray(random.random((3, 41, 1)) < 0.7)
    weights = random.integers(1, 9, (41, 5), "u1")
    found = np.empty((3, 5), "f4")

    def pointers(*arrays):
        return (ctypes.c_void_p * len(arrays))(*(array.ctypes.data for array in arrays))

    numbers = ctypes.c_int64 * 3
    pool = ctypes.CDLL(str(tmp_path / "pool.so")).pool
    pool(pointers(x, mask, weights), pointers(found), numbers(*x.shape), numbers(*mask.strides))
    np.testing.assert_allclose(found, np.average(x.astype("f8"), 1, mask * weights), 2e-7)


@pytest.mark.parametrize(
    "typed",
    [
        f"{WEIGHTED} --shape 9x70x3 --axis 1 --where 9x70x1 --weights 70x3 --skip-nan --ddof 1",
        f"{WEIGHTED} --shape 40x50 --axis 0 --dtype i8 --weights 40x1 --weights-dtype u16",
        "var --shape 9x700 --axis 1 --dtype f64 --weights 700 --data constant",
        "min,max,argmax,mean,all,logsumexp --shape 99x2 --axis 1 --dtype i16 --where 99x2",
        "sum,prod,min,max --shape 99x2 --axis 1 --where 99x2 --initial -0.5",
        "sum,prod,min,max --shape 99x2 --axis 1 --dtype i32 --where 99x1 --initial -3",
        "max --shape 0x3 --axis 0 --initial 2",
        "sum --shape 9x50 --axis 1 --layout f --where 9x50 --where-strides -1,9 --threads 2",
        "mean --shape ?x?x8 --axis 1 --where ?x?x1 --weights 8 --sizes 3x50",
        "sum --shape 9x99 --strides 200,2 --weights 9x99 --weights-strides 1,9 --versus flexible",
        "mean --shape 9x99 --axis 1 --where 99 --versus policy",
        """'min,mean(time_type="datetime64[s]")' --shape 99x2 --axis 1 --dtype i64 --where 99x2""",
    ],
)
def test_results_pass_their_checks(bench, typed):
    assert "form" in report(bench, typed)["rows"][0]


def test_the_roof_counts_every_operand(bench):
    typed = "sum --shape 64x1000 --axis 1 --where 1000 --weights 64x1000 --weights-dtype f64"
    (row,) = report(bench, typed)["rows"]
    moved = 64 * 1000 * (4 + 8) + 1000 + 64 * 8
    assert row["gb_per_s"] * row["time_us"] * 1e3 == pytest.approx(moved, 1e-5)
    assert row["ratio"] == pytest.approx(row["roof_gb_per_s"] / row["gb_per_s"], 1e-5)


def test_swapped_data_race_native_data(bench, tmp_path):
    (tmp_path / "suite").write_text("a\tvar\tf64\t30x70\t1\nb\ttile\tf32\t30\t2\n")
    found = report(bench, "--suite suite --byte-swapped --versus native")
    swapped, copy = found["rows"]
    assert found["versus"]["byte_order"] == "native"
    assert swapped["request"].endswith("--byte-swapped")
    ratio = swapped["time_us"] / swapped["versus_time_us"]
    assert swapped["over_native"] == pytest.approx(ratio, 1e-5)
    assert (copy["over_native"], found["summary"]["over_native"]["rows"]) == (None, 1)
    assert "needs --byte-swapped" in bench.refuses("sum", "--shape", 4, "--versus", "native")


def test_columns_state_operands(bench, tmp_path):
    suite = tmp_path / "suite"
    heading = "name,op,dtype,shape,where,weights,weights_dtype\n"
    suite.write_text(heading + "a,sum,u8,2x3,2x1,,\nb,sum,u8,2x3,,3,i8\n")
    assert bench("--suite", "suite", "--list").splitlines() == [
        "a\tsum --dtype u8 --shape 2x3 --where 2x1",
        "b\tsum --dtype u8 --shape 2x3 --weights 3 --weights-dtype i8",
    ]
    suite.write_text(heading + "a,sum,u8,2x3,ocean,,\n")
    assert "line 2: where: 'ocean'" in bench.refuses("--suite", "suite")
    suite.write_text("name,op,dtype,shape,initial\na,max,u8,2x3,0\n")
    assert "'initial' would not be applied" in bench.refuses("--suite", "suite")
    assert "--where is for one request" in bench.refuses("--suite", MASKS, "--where", 3)
    assert len(bench("--suite", MASKS, "--list").splitlines()) == 9


def test_sweep_draws_operands_for_some(bench):
    rows = [line.split() for line in bench("--sweep", 1000, "--list").splitlines()]
    for flag in ["--where", "--weights"]:
        having = [row for row in rows if flag in row]
        assert 50 < len(having) < 200
        shapes = [[row[row.index(f) + 1].split("x") for f in ("--shape", flag)] for row in having]
        assert any(own == whole for whole, own in shapes)
        assert any(len(own) < len(whole) for whole, own in shapes)
        assert any(own[0] != "1" == own[-1] for _, own in shapes)
        assert any(f"{flag}-strides" in row for row in having)
