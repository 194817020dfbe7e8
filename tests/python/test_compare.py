"""The comparison, with NumPy as the only peer. No test depends on how long anything takes."""

import dataclasses
import json
import os
import statistics
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import redjit

TOOLS = Path(__file__).parents[2] / "tools"


def compare(*arguments):
    peers = [] if {"--jobs", "--peers"} & {*arguments} else ["--peers", "numpy"]
    path = os.pathsep.join([str(TOOLS), *sys.path])
    command = [sys.executable, "-m", "compare", *peers, *map(str, arguments)]
    environment = {**os.environ, "PYTHONPATH": path}
    return subprocess.run(command, env=environment, capture_output=True, text=True, check=False)


def test_report_agrees_with_its_figures(tmp_path):
    saved = tmp_path / "run.json"
    done = compare("--filter", "Alternating", "--json", saved)
    assert done.returncode == 0, done.stderr
    assert "2/2 alternating-axes-6d" in done.stderr

    run = json.loads(saved.read_text())
    ratios = []
    for row in run["rows"]:
        numpy, redjit, roof = row["contenders"].values()
        assert redjit["error_ulps"] <= 1 < numpy["error_ulps"]
        assert roof["error_ulps"] is None
        ratios.append(numpy["time_us"] / redjit["time_us"])
    mean = statistics.geometric_mean(ratios)
    assert "| workload | NumPy | redjit | roof | speedup |" in done.stdout
    assert f"geometric mean {mean:.2f}, worst {min(ratios):.2f}" in done.stdout
    assert compare("--load", saved).stdout == done.stdout


def test_a_family_has_its_own_rows_and_peers(tmp_path):
    saved = tmp_path / "run.json"
    done = compare("--family", "masks", "--filter", "pooling", "--peers", "einsum", "--json", saved)
    assert done.returncode == 0, done.stderr
    (row,) = json.loads(saved.read_text())["rows"]
    assert (row["name"], [*row["contenders"]]) == ("masked-pooling", ["einsum", "redjit", "roof"])
    assert row["contenders"]["redjit"]["error_ulps"] <= 1
    assert "matches no workload" in compare("--filter", "masked-pooling").stderr


def shrunk(work):
    shapes = {name: getattr(work, name) for name in ["shape", "where", "weights", "bias"]}
    small = {name: tuple(min(n, 20) for n in shape) for name, shape in shapes.items()}
    return dataclasses.replace(work, **small)


def test_every_spelling_of_the_masks_family_agrees(monkeypatch):
    monkeypatch.syspath_prepend(TOOLS)
    from compare.accuracy import is_near, reference
    from compare.contenders import einsum, exact, numpy
    from compare.contenders import redjit as functions
    from compare.data import make_input, make_operands
    from compare.suite import read_suite

    family = read_suite("masks", "")
    assert len(family) == 9
    for work in map(shrunk, family):
        x, operands = make_input(work), make_operands(work)
        (expected,) = reference(work, x, operands)
        assert not is_near(1.01 * expected, expected)
        for contender in numpy, einsum, functions:
            results = [call() for call in contender.spell(work, x, operands)]
            assert {(r.shape, is_near(r, expected)) for r in results} == {(expected.shape, True)}
        (call,) = exact.spell(work, x, operands)
        assert is_near(*call(), expected)


def test_normalisations_stand_beside_a_copy(tmp_path):
    saved = tmp_path / "run.json"
    done = compare("--family", "norms", "--filter", "small", "--json", saved)
    assert done.returncode == 0, done.stderr
    (row,) = json.loads(saved.read_text())["rows"]
    _, redjit, roof = row["contenders"].values()
    assert redjit["error_ulps"] <= 4
    *_, heading, _, cells = (line for line in done.stdout.splitlines() if line.startswith("|"))
    assert heading == "| workload | NumPy | redjit | roof | x roof | speedup |"
    ratio = redjit["time_us"] / roof["time_us"]
    assert float(cells.split("|")[-3]) == pytest.approx(ratio, 0.01, 0.01)
    assert "The roof only copies the data" in done.stdout
    assert compare("--load", saved).stdout == done.stdout


def test_quantiles_have_peers_of_their_own():
    done = compare("--family", "quantiles", "--filter", "short", "--peers", "numpy,jax,sort")
    assert done.returncode == 0, done.stderr
    assert "| workload | NumPy | np.sort | redjit | roof | speedup |" in done.stdout


def test_the_quantiles_family_agrees_with_numpy(monkeypatch):
    monkeypatch.syspath_prepend(TOOLS)
    from compare.accuracy import error_in_ulps, reference
    from compare.contenders.redjit import spell
    from compare.data import make_input
    from compare.suite import read_suite

    family = read_suite("quantiles", "")
    assert [len(work.q) for work in family] == [0, 0, 0, 3, 0, 0, 3]
    for work in map(shrunk, family):
        x = make_input(work)
        assert error_in_ulps(spell(work, x, [])[0](), *reference(work, x, [])) < 100


def test_every_spelling_of_the_norms_family_agrees(monkeypatch):
    monkeypatch.syspath_prepend(TOOLS)
    from compare.accuracy import error_in_ulps, error_sizes, is_near, reference
    from compare.contenders import einsum, numpy
    from compare.contenders import redjit as functions
    from compare.data import make_input, make_operands
    from compare.suite import read_suite

    family = read_suite("norms", "")
    assert len(family) == 10
    for work in map(shrunk, family):
        x, operands = make_input(work), make_operands(work)
        (expected,), sizes = reference(work, x, operands), error_sizes(work, x, operands)
        assert not is_near((1.05 * expected).astype(x.dtype), expected)
        assert einsum.spell(work, x, operands) == []
        for contender in numpy, functions:
            (call,) = contender.spell(work, x, operands)
            assert (call().dtype, is_near(call(), expected)) == (x.dtype, True)
            assert error_in_ulps(call(), expected, sizes) < 16


def test_exact_kernels_are_no_peer(tmp_path):
    saved = tmp_path / "run.json"
    done = compare("--filter", "tile-small", "--exact", "--json", saved)
    (row,) = json.loads(saved.read_text())["rows"]
    numpy, exact, redjit, _ = (figures["time_us"] for figures in row["contenders"].values())
    assert row["contenders"]["exact"]["error_ulps"] == 0
    assert f"fastest peer: geometric mean {numpy / redjit:.2f}" in done.stdout
    assert f"exact kernels: geometric mean {redjit / exact:.2f}" in done.stdout


@pytest.mark.parametrize(
    ("flag", "value"),
    [
        ("--filter", "nothing"),
        ("--peers", "numpy,cupy"),
        ("--family", "medians"),
        ("--threads", "0"),
        ("--json", "no/such/folder.json"),
        ("--chart", "chart.doc"),
        ("--load", __file__),
        ("--rounds", "0"),
        ("--scale", "nan"),
    ],
)
def test_refusals_name_the_argument(flag, value):
    done = compare(flag, value)
    message = done.stderr.splitlines()[-1]
    assert done.returncode != 0
    assert flag in message
    assert value in message


def test_error_in_ulps(monkeypatch):
    monkeypatch.syspath_prepend(TOOLS)
    from compare.accuracy import error_in_ulps

    assert error_in_ulps(np.float32([1, 3]), np.array([1, 3 + 5 * 2.0**-23])) == 2.5
    assert error_in_ulps(np.float32([2.0**-20]), np.zeros(1), sizes=np.array([3])) == 4
    assert error_in_ulps(np.float16([3 * 2.0**-24]), np.zeros(1)) == 3
    assert error_in_ulps(np.array(7), np.array(9)) == 2
    assert error_in_ulps(np.float32([np.nan]), np.ones(1)) == np.inf


def test_input_has_its_layout(monkeypatch):
    monkeypatch.syspath_prepend(TOOLS)
    from compare.data import make_input
    from compare.suite import Workload

    for layout, strides in [("order:1,2,0", (1, 8, 2)), ("step:1,1,2", (24, 8, 2))]:
        x = make_input(Workload("view", "sum", "u8", (2, 3, 4), (0,), layout))
        assert (x.shape, x.strides, x.ctypes.data % 64) == ((2, 3, 4), strides, 0)


def test_jobs_report_agrees_with_its_figures(tmp_path):
    saved = tmp_path / "run.json"
    done = compare("--jobs", "--filter", "de", "--rounds", 2, "--scale", 0.005, "--json", saved)
    assert done.returncode == 0, done.stderr
    (times,) = json.loads(saved.read_text())["jobs"].values()
    assert [len(rounds) for rounds in times.values()] == [2, 2, 2]
    numpy, first, second = map(statistics.median, times.values())
    assert f"| geometric mean | | | {numpy / first:.3g} | | {numpy / second:.3g} |" in done.stdout


def test_the_climate_job_is_right_and_its_check_sees_a_wrong_result(monkeypatch):
    monkeypatch.syspath_prepend(TOOLS)
    import redjit.xarray  # noqa: F401
    from compare.climate import check, make_inputs, spellings

    x = make_inputs(0.01)
    results = [part for (call,) in spellings(x, x.cube.redjit).values() for part in call()]
    check(x, results)
    for i, result in enumerate(results):
        with pytest.raises(AssertionError):
            check(x, [*results[:i], result * (1 + 1e-6), *results[i + 1 :]])


def test_flags_of_the_suite_and_of_the_jobs_do_not_mix():
    assert "--peers is not for --climate" in compare("--climate").stderr
    assert "--peers is not for --jobs" in compare("--jobs", "--peers", "jax").stderr
    assert "--seed is only for --jobs" in compare("--seed", 2).stderr
    assert "matches none of clips" in compare("--jobs", "--filter", "nothing").stderr


@pytest.mark.parametrize(
    "job", ["clips", "photos", "batches", "decode", "tokens", "windows", "notebook"]
)
def test_job_is_seeded_and_its_check_sees_a_wrong_result(monkeypatch, job):
    monkeypatch.syspath_prepend(TOOLS)
    from compare.jobs.recipes import make_job
    from compare.jobs.work import first_wrong

    results = make_job(job, 1, 0.01).run(redjit)
    expected = make_job(job, 1, 0.01).expected()
    assert first_wrong(results, expected) is None
    results[-1] = results[-1] + 0.01 * (1 + abs(expected[-1] * 1.0))
    assert first_wrong(results, expected) == len(results) - 1
