"""Medians and quantiles in the three tools."""

import json
import re
import shlex

import numpy as np
import pytest

SHAPE = (9, 10, 13)


def draw(shape=SHAPE, seed=3):
    return np.random.default_rng(seed).normal(3, 2, shape)


@pytest.mark.parametrize(
    ("order", "byte_order", "axes", "size"),
    [("C", "<", (0,), "32M"), ("F", ">", (0, 2), 2000), ("C", ">", (1,), 700)],
    ids=str,
)
def test_run_in_any_cut_with_a_mask(run, tmp_path, order, byte_order, axes, size):
    x, mask = draw(), draw(seed=4) > 0
    np.save(tmp_path / "x", x.astype(f"{byte_order}f8", order))
    np.save(tmp_path / "m", mask)
    flags = ["--axes", axes, "--where", "m.npy", "--piece-bytes", size, "-o", "out"]
    run("quantile", "x.npy", "--q", "0.25,1", "--method", "hazen", *flags)
    for q in 0.25, 1:
        expected = np.nanquantile(np.where(mask, x, np.nan), q, axes, method="hazen")
        np.testing.assert_allclose(np.load(tmp_path / f"out/quantile_{q}.npy"), expected, 1e-14)


@pytest.mark.parametrize("axis", [0, 2])
@pytest.mark.parametrize("size", ["32M", 300])
def test_run_joins_files_of_any_order(run, tmp_path, axis, size):
    x = draw().astype("f4")
    parts = np.split(x, [1, 1, 5], axis)
    for i, part in enumerate(parts):
        np.save(tmp_path / f"{i}", part.astype(["<f4", ">f4"][i % 2], "CF"[i // 2]))
    files = [f"{i}.npy" for i in range(len(parts))]
    run("median", *files, "--axis", axis, "--piece-bytes", size, "-o", "out")
    np.testing.assert_array_equal(
        np.load(tmp_path / "out/median.npy"), np.median(x, axis), strict=True
    )


def test_run_prints_times(run, tmp_path):
    np.save(tmp_path / "x", np.array(["2026-01-01", "NaT", "2026-01-05"], "M8[D]"))
    assert run("nanmedian", "x.npy") == "# median datetime64[D] ()\n2026-01-03\n"


@pytest.mark.parametrize("typed", ["0.1,.5", "[0.1, 0.5]", " (1e-1 0.5,) "])
def test_q_as_people_type_it(dump, typed):
    assert "q [0.1,0.5]; linear" in dump("quantile", "--shape", 9, "--q", typed)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("quantile x.npy", "quantile needs q"),
        ("quantile x.npy --q 50", "q is 50, but must lie from 0 to 1"),
        ("quantile x.npy --q 10%", "not a list of numbers"),
        ("quantile x.npy --q [0.5", "not a list of numbers"),
        ("quantile x.npy --q ''", "not a list of numbers"),
        ("quantile x.npy --q 0.5,0.50", "q has 0.5 twice"),
        ("quantile x.npy --q 0.5 --method cubic", "unknown method 'cubic'"),
        ("median x.npy --q 0.5", "median takes no q"),
        ("median x.npy --weights x.npy", "median takes no weights"),
        ("median x.npy --piece-bytes 1k", "holds whole slices, and one takes 9360 bytes"),
    ],
)
def test_run_refusals(run, tmp_path, arguments, message):
    np.save(tmp_path / "x", draw())
    assert message in run.refuses(*shlex.split(arguments), "-o", "out")
    assert not (tmp_path / "out").exists()


def test_dump_names_each_output(dump):
    request = ["quantile", "--q", "0.1,0.9", "--shape", "?x40", "--axis", 0, "--emit"]
    assert re.findall(r"outputs\[\d\].*: (.*)", dump(*request, "header")) == [
        "quantile 0.1",
        "quantile 0.9",
    ]
    assert "a network sorts" in dump(*request, "dot")


@pytest.mark.parametrize("data", ["noise", "reversed", "organ-pipe", "two-valued", "mostly-nan"])
def test_bench_checks_a_request_that_pastes_back(bench, dump, data):
    request = "nanquantile --q 0.1,0.5 --method weibull --shape 3x9000 --axis 1"
    (row,) = json.loads(bench(*request.split(), "--data", data, "--time", 1, "--json"))["rows"]
    assert dump(*shlex.split(row["request"])) == dump(*request.split())
