"""Normalisations in jit-dump and jit-bench."""

import ctypes
import json
import shlex
import subprocess
from pathlib import Path

import numpy as np
import pytest
from textbook_norms import normalise

NORMS = Path(__file__).parents[2] / "tools" / "bench" / "norms.tsv"


def report(bench, typed):
    return json.loads(bench(*typed.split(), "--time", 1, "--json"))


@pytest.mark.parametrize(
    ("typed", "understood"),
    [
        (
            "Layer_Norm --shape 2x3 --dtype u8 --bias 3 --eps 1e-3 --with_stats",
            "layer_norm --dtype u8 --shape 2x3 --bias 3 --bias-dtype f32 --eps 0.001 --with-stats",
        ),
        ("'softmax(scale=2)' --shape 3 --scale -.1", "softmax --dtype f32 --shape 3 --scale -0.1"),
        (
            "normalize --shape 2x3 --p 1 --out-strides 1,2",
            "normalize --dtype f32 --shape 2x3 --p 1 --out-strides 1,2",
        ),
        (
            "rms_norm --shape 2x3 --layout f --in-place",
            "rms_norm --dtype f32 --shape 2x3 --strides 1,2 --in-place",
        ),
        (
            "layer_norm --shape 2x? --bias ? --bias-strides ? --sizes 4,5",
            "layer_norm --dtype f32 --shape '2x?' --bias '?' --bias-strides '?' --bias-dtype f32"
            " --sizes 4,5",
        ),
    ],
)
def test_requests_print_as_arguments_that_read_back(bench, typed, understood):
    for arguments in typed, understood:
        assert bench("--list", *shlex.split(arguments)) == f"request\t{understood}\n"


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("layer_norm --shape 4 --eps nan", "eps"),
        ("softmax --shape 4 --eps 1", "eps"),
        ("normalize --shape 4 --p 3", "p is 3"),
        ("rms_norm --shape 4 --bias 4", "takes no bias"),
        ("layer_norm --shape 4x5 --bias 4", "(4, 5)"),
        ("layer_norm --shape 4 --bias-strides 1", "--bias-strides needs --bias"),
        ("sum --shape 4 --in-place", "--in-place is for normalisations"),
        ("sum --shape 4 --out-strides ()", "--out-strides is for normalisations"),
        ("softmax --shape 4 --dtype u8 --in-place", "f32, not u8"),
        ("softmax --shape 4 --byte-swapped --in-place", "not byte-swapped f32"),
        ("softmax --shape 4 --in-place --out-strides 1", "not both"),
        ("softmax --shape ?x4 --layout f --in-place", "takes no strides"),
        ("softmax --shape ?x4 --out-strides 4,1", "with a ?"),
        ("softmax --shape 4x5 --out-strides 1", "--out-strides: "),
        ("softmax --shape 4x5 --out-strides 0,1", "out_strides"),
    ],
)
def test_bad_requests_are_named(dump, typed, cause):
    assert cause in dump.refuses(*typed.split())


def test_exported_kernel_works_in_place(dump, tmp_path):
    typed = (
        "layer_norm --shape 5x41 --layout f --weights 41 --bias 5x1 --bias-dtype f64 --eps 0.25"
        " --with-stats --in-place --symbol norm"
    )
    header = dump(*typed.split(), "--emit", "header")
    for line in [
        "op         v1:layer_norm(eps=0.25, with_stats=true)",
        "inputs[2]  f64, shape [5,1], strides [1,1]: bias",
        "outputs[0] f32, shape [5,41], strides [1,5]",
        "outputs[1] f32, shape [5,1], strides [1,1]: mean",
        "outputs[2] f32, shape [5,1], strides [1,1]: inverse_std",
    ]:
        assert f"{line}\n" in header
    dump(*typed.split(), "--emit", "obj", "-o", "norm.o")
    link = ["ld", "-shared", "--no-undefined", "norm.o", "-o", "norm.so"]
    subprocess.run(link, cwd=tmp_path, check=True)

    random = np.random.default_rng(5)
    x, weights, bias = (
        random.random((41, 5), "f4").T,
        random.random(41, "f4"),
        random.random((5, 1)),
    )
    expected = normalise("layer_norm", x, 1, weights=weights, bias=bias, eps=0.25)
    inputs, outputs = [x, weights, bias], [x, *np.empty((2, 5, 1), "f4")]
    pointers = ((ctypes.c_void_p * 3)(*(a.ctypes.data for a in side)) for side in (inputs, outputs))
    ctypes.CDLL(str(tmp_path / "norm.so")).norm(*pointers)
    for found, values in zip(outputs, expected.values(), strict=True):
        np.testing.assert_allclose(found, values.astype("f8"), 1e-6, 1e-6)


@pytest.mark.parametrize(
    "typed",
    [
        "layer_norm --shape 9x70x3 --axis 1 --where 9x70x1 --weights 70x3 --bias 3 --with-stats",
        "layer_norm --shape 9x700 --dtype f64 --data offset --skip-nan --with-stats --eps 0",
        "layer_norm --shape 9x700 --data constant --with-stats --eps 0",
        "layer_norm --shape 40x50 --axis 0 --dtype u8 --out-dtype f16 --bias 50 --bias-dtype i8",
        "layer_norm --shape 3x0 --with-stats",
        "layer_norm --dialect torch --shape 4x5x6 --weights 5x6",
        "rms_norm --dialect torch --shape 9x70 --data zero --with-stats",
        "rms_norm --shape 9x70 --dtype bf16 --weights 70 --byte-swapped --versus native",
        "normalize --shape 99x2 --where 99x2 --p 1 --with-stats --out-strides -1,100",
        "LpNormalization --dialect onnx --shape 9x70 --data zero",
        "softmax --shape 9x70 --dtype f64 --scale -30 --where 70",
        "softmax --shape 9x700 --dtype f16 --data sorted --axes 0,1",
        "log_softmax --shape 99x2 --dtype i32 --where 99x2 --scale 0",
        "softmax --shape 9x50 --layout step:-1,2 --offset 3 --in-place",
        "layer_norm --shape 2x300000 --weights 300000 --in-place --threads 2 --versus threads",
        "layer_norm --shape ?x?x8 --where ?x?x1 --bias ?x1 --sizes 3x50 --in-place",
        "rms_norm --shape 9x99 --layout f --out-strides 1,9 --weights 99 --versus flexible",
        "softmax --shape 9x99 --scale 0.5 --in-place --versus policy",
        "normalize --shape 9x5 --in-place --regret",
    ],
)
def test_results_pass_their_checks(bench, typed):
    assert "form" in report(bench, typed)["rows"][0]


@pytest.mark.parametrize(
    ("flags", "moved"), [("--in-place", 8), ("--dtype u8", 5), ("--out-dtype f16", 6)]
)
def test_the_roof_counts_the_result_and_the_statistics(bench, flags, moved):
    (row,) = report(bench, f"layer_norm --shape 64x1000 --with-stats {flags}")["rows"]
    expected = 64 * 1000 * moved + 2 * 64 * 4
    assert row["roof_gb_per_s"] * row["time_us"] / row["ratio"] * 1e3 == pytest.approx(
        expected, 1e-5
    )


def test_a_suite_in_place_and_its_summary(bench, tmp_path):
    (tmp_path / "suite").write_text(
        "name,op,dtype,shape,bias,bias_dtype,layout\n"
        "a,layer_norm,f32,2x3,3,i8,\nb,softmax,u8,2x3,,,\nc,sum,f32,2x3,,,\nd,softmax,f32,2x3,,,f\n"
    )
    found = report(bench, "--suite suite --in-place")
    assert [row["request"] for row in found["rows"]][:3] == [
        "layer_norm --dtype f32 --shape 2x3 --bias 3 --bias-dtype i8 --in-place",
        "softmax --dtype u8 --shape 2x3",
        "sum --dtype f32 --shape 2x3",
    ]
    counts = [found["summary"][key]["rows"] for key in ["ratio", "ratio_norms", "ratio_softmax"]]
    assert counts == [1, 1, 2]
    flags = ["--filter", "strides", "--in-place", "--versus", "flexible"]
    assert "in place only on dense data" in bench.refuses("--suite", "suite", *flags)
    assert len(bench("--suite", NORMS, "--list").splitlines()) == 10


def test_a_column_of_scales_is_a_note_only_beside_other_ops(bench, tmp_path):
    lines = "name,op,dtype,shape,Scale\na,sum,f32,3,large\n"
    (tmp_path / "suite").write_text(lines)
    assert bench("--suite", "suite", "--list") == "a\tsum --dtype f32 --shape 3\n"
    (tmp_path / "suite").write_text(lines + "b,softmax,f32,3,0.5\n")
    assert "line 3: a column headed 'scale'" in bench.refuses("--suite", "suite")


def test_sweep_draws_normalisations_for_some(bench):
    rows = [line.split()[1:] for line in bench("--sweep", 1000, "--list").splitlines()]
    drawn = [row for row in rows if "norm" in row[0] or "softmax" in row[0]]
    assert 80 < len(drawn) < 160
    flags = "--where --weights --bias --scale --p --with-stats --skip-nan --in-place --out-strides"
    assert {word for row in drawn for word in row} >= set(flags.split())
