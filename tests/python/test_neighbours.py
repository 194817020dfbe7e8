"""Imports and forks beside another libgomp. tests/wheel tries PyTorch's real ones."""

import subprocess
import sys
from pathlib import Path

import pytest

JOB = Path(__file__).with_name("neighbour_job.py")

# Edits to the names in the system's libgomp. With its name kept, the copy takes the system's place.
# With another, the process has two, as it does once auditwheel has renamed redjit's.
BEFORE_OPENMP_5 = {b"OMP_5.0\0": b"OMP_X.0\0", b"omp_pause_resource": b"omp_xxxxx_resource"}
SECOND = {b"libgomp.so.1\0": b"libcopy.so.1\0"}
EDITS = {
    "same": {},
    "old": BEFORE_OPENMP_5,
    "second": SECOND,
    "old second": BEFORE_OPENMP_5 | SECOND,
}


@pytest.fixture(scope="module", params=EDITS)
def libgomp(request, tmp_path_factory):
    system = subprocess.check_output(["gcc", "-print-file-name=libgomp.so.1"], text=True)
    code = Path(system.strip()).read_bytes()
    assert b"__kmpc_fork_call" not in code, "this is LLVM's libomp, which has no trouble with fork"
    for name, replacement in EDITS[request.param].items():
        assert name in code
        code = code.replace(name, replacement)
    path = tmp_path_factory.mktemp("neighbour") / "libgomp-1234.so.1"
    path.write_bytes(code)
    return path


@pytest.mark.parametrize(
    "steps",
    [
        "neighbour redjit fork redjit fork redjit",
        "redjit neighbour redjit fork redjit fork redjit",
        "load redjit fork neighbour redjit",
        "import neighbour fork redjit",
        "neighbour import fork redjit",
        "neighbour fork redjit fork redjit",
    ],
)
def test_redjit_runs_in_the_parent_and_the_child(libgomp, steps):
    command = [sys.executable, JOB, libgomp, *steps.split()]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "took every step\n"), done.stderr
