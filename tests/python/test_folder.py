"""The kernel folder between real processes, and the counters that show it."""

import copy
import json
import os
import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import redjit

# One exact kernel and one flexible one, of a type that is not in stock.
JOB = """
import json, numpy as np, redjit
x = np.sin(np.arange(7000)).astype(np.float16).reshape(70, 100)
bits = [redjit.compile(x, "var", axis=0)(x)[0].tobytes().hex(), redjit.std(x, 1).tobytes().hex()]
info = redjit.cache_info()
assert info.misses == info.compiles + info.folder_loads + info.stock_hits
print(json.dumps([info.compiles, info.folder_loads, bits]))
"""


def run_job(home: Path, **variables: str | Path) -> tuple[int, int, list[str]]:
    """Gives the compiles, the loads and the results' bits."""
    unset = {"REDJIT_CACHE_DIR", "XDG_CACHE_HOME"}
    environment = {name: value for name, value in os.environ.items() if name not in unset}
    environment |= {"HOME": str(home), "PYTHONPATH": str(Path(redjit.__file__).parents[1])}
    environment |= {name: str(value) for name, value in variables.items()}
    command = [sys.executable, "-c", JOB]
    done = subprocess.run(command, env=environment, cwd=home, capture_output=True, check=False)
    assert (done.returncode, done.stderr) == (0, b"")
    compiles, loads, bits = json.loads(done.stdout)
    return compiles, loads, bits


def test_the_tests_have_no_folder() -> None:
    assert os.environ["REDJIT_CACHE_DIR"] == ""


def test_a_second_process_loads_and_gets_the_same_bits(tmp_path: Path) -> None:
    compiles, loads, bits = run_job(tmp_path)
    assert (compiles, loads) == (2, 0)
    assert run_job(tmp_path) == (0, 2, bits)
    assert run_job(tmp_path, REDJIT_CACHE_DIR="") == (2, 0, bits)
    assert run_job(tmp_path, REDJIT_CACHE_DIR=Path(__file__) / "no folder") == (2, 0, bits)


@pytest.mark.parametrize(
    ("variables", "folders"),
    [
        ({}, [".cache/redjit"]),
        ({"XDG_CACHE_HOME": "{home}/xdg"}, ["xdg/redjit"]),
        ({"XDG_CACHE_HOME": "relative"}, [".cache/redjit"]),
        ({"XDG_CACHE_HOME": "{home}/xdg", "REDJIT_CACHE_DIR": "é/own"}, ["é/own"]),
        ({"REDJIT_CACHE_DIR": ""}, []),
    ],
)
def test_where_it_is(tmp_path: Path, variables: dict[str, str], folders: list[str]) -> None:
    run_job(tmp_path, **{name: value.format(home=tmp_path) for name, value in variables.items()})
    found = {path.parent for path in tmp_path.rglob("*.kernel")}
    assert found == {tmp_path / folder for folder in folders}


def test_the_build_id_of_the_extension_tells_builds_apart(tmp_path: Path) -> None:
    run_job(tmp_path)
    package = shutil.copytree(Path(redjit.__file__).parent, tmp_path / "copy/redjit")
    assert run_job(tmp_path, PYTHONPATH=package.parent)[:2] == (0, 2)

    (extension,) = package.glob("_core*.so")
    data = bytearray(extension.read_bytes())
    note = b"\3\0\0\0GNU\0"
    data[data.index(note) + len(note)] ^= 1
    extension.write_bytes(data)
    assert run_job(tmp_path, PYTHONPATH=package.parent)[:2] == (2, 0)


def test_cache_info_is_still_a_tuple_of_seven() -> None:
    redjit.compile(np.ones(2), "sum")
    info = redjit.cache_info()
    assert len(info) == len(info._asdict()) == 7
    assert info == tuple(info) == redjit.CacheInfo(*info)
    for same in (copy.copy(info), pickle.loads(pickle.dumps(info))):
        assert same.compiles == info.compiles > 0
