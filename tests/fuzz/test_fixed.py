"""The fixed run tries the same inputs each time, and hands over the one that fails."""

import os
import subprocess
import sys
from pathlib import Path

import fixed
import folder_seeds
import pytest
import seeds

# Answers for two inputs, as replay.c would, and dies on the third.
DIES_ON_THE_THIRD = "#!/bin/sh\nprintf ..\nexit 1\n"


@pytest.fixture
def program(tmp_path: Path) -> Path:
    path = tmp_path / "target"
    path.write_text(DIES_ON_THE_THIRD)
    path.chmod(0o755)
    return path


def run_fixed(program: Path, **environment: str) -> subprocess.CompletedProcess[str]:
    command = [sys.executable, fixed.__file__, "npy", str(program)]
    return subprocess.run(
        command, env=os.environ | environment, capture_output=True, text=True, check=False
    )


def test_every_run_has_the_same_inputs(program: Path) -> None:
    first = run_fixed(program, PYTHONHASHSEED="1", LC_ALL="C")
    second = run_fixed(program, PYTHONHASHSEED="2", LC_ALL="C.UTF-8")
    assert "SHA-256" in first.stdout
    assert first.stdout == second.stdout


def test_the_failing_input_is_saved_under_a_name_that_can_be_kept(program: Path) -> None:
    done = run_fixed(program)
    (saved,) = program.parent.glob("npy-*")
    assert done.returncode == 1
    assert saved.read_bytes() == seeds.first_inputs()["npy"][2]
    assert f"cp {saved} {seeds.FAILURES}/" in done.stderr


def test_every_kept_failure_is_tried() -> None:
    tried = {data for inputs in seeds.first_inputs().values() for data in inputs}
    tried |= set(folder_seeds.first_inputs())
    kept = {path.read_bytes() for path in seeds.FAILURES.iterdir()}
    assert kept
    assert kept <= tried
