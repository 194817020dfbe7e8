"""The package as users get it: built, installed and run away from the checkout."""

import os
import re
import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).resolve().parents[2]
MAIN_JOB = Path(__file__).with_name("main_job.py")
SYSTEM_LIBRARIES = {"libc", "libm", "libgcc_s", "libstdc++", "libgomp", "libz", "libzstd"}

full = pytest.mark.skipif(os.environ.get("REDJIT_FULL") != "1", reason="tools/dev test --full")


def run(*command):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    done = subprocess.run(command, cwd="/", env=environment, capture_output=True, text=True)
    assert done.returncode == 0, f"{command} gave {done.returncode}:\n{done.stdout}{done.stderr}"
    return done.stdout


def install(folder, *requirements):
    """Makes a fresh environment, and gives its Python."""
    python = folder / "bin" / "python"
    run(sys.executable, "-m", "venv", "--without-pip", folder)
    run(sys.executable, "-m", "pip", "--python", python, "install", "--no-compile", *requirements)
    return python


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    """Built from the source distribution, which is thereby known to be whole."""
    folder = tmp_path_factory.mktemp("dist")
    run(sys.executable, "-m", "build", "--no-isolation", "--outdir", folder, CHECKOUT)
    (path,) = folder.glob("*.whl")
    return path


@pytest.fixture(scope="module")
def unpacked(wheel, tmp_path_factory):
    folder = tmp_path_factory.mktemp("unpacked")
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(folder)
    return folder


@pytest.fixture(scope="module")
def extension(unpacked):
    (path,) = unpacked.rglob("*.so*")
    return path


@pytest.fixture(scope="module")
def python_with_peers(wheel, tmp_path_factory):
    """The wheel in a fresh environment, which sees this one's packages behind its own."""
    python = install(tmp_path_factory.mktemp("peers"), "--no-deps", wheel)
    (packages,) = python.parents[1].glob("lib/*/site-packages")
    (packages / "peers.pth").write_text(sysconfig.get_path("purelib"))
    return python


def test_it_holds_the_typed_package_and_nothing_else(unpacked):
    header = (CHECKOUT / "include" / "redjit_shape.h").read_text()
    version = re.search(r'#define RJ_VERSION "(.*)"', header)[1]
    assert {path.name for path in unpacked.iterdir()} == {"redjit", f"redjit-{version}.dist-info"}
    assert (unpacked / "redjit" / "py.typed").exists()


def test_it_carries_the_licence_of_llvm(unpacked):
    notice = "".join(path.read_text() for path in (unpacked / "redjit/licenses/llvm").iterdir())
    assert "LLVM Exceptions" in notice
    assert "TERMS AND CONDITIONS FOR USE" in notice


def test_it_needs_only_system_libraries(extension):
    dynamic = run("readelf", "--dynamic", extension)
    needed = set(re.findall(r"\(NEEDED\).*\[(lib.*)\.so", dynamic))
    assert {"libc"} <= needed <= SYSTEM_LIBRARIES
    assert "PATH)" not in dynamic


def test_it_exports_only_its_entry_and_is_stripped(extension):
    exported = run("nm", "--dynamic", "--defined-only", "--just-symbols", extension).split()
    assert exported == ["PyInit_" + extension.name.partition(".")[0]]
    assert ".symtab" not in run("readelf", "--sections", extension)


@pytest.mark.parametrize("numpy", ["2", pytest.param("1.26", marks=full)])
def test_it_runs_in_a_fresh_environment(wheel, numpy, tmp_path):
    python = install(tmp_path, wheel, f"numpy=={numpy}.*")
    assert f"ran with NumPy {numpy}." in run(python, MAIN_JOB, "redjit")


def test_its_dask_extra_runs_on_worker_processes(wheel, tmp_path):
    python = install(tmp_path, f"{wheel}[dask]")
    assert "ran with Dask" in run(python, MAIN_JOB.with_name("dask_job.py"))


@full
def test_pip_installs_the_last_commit(tmp_path):
    python = install(tmp_path, f"git+{CHECKOUT.as_uri()}")
    assert "ran with" in run(python, MAIN_JOB, "redjit")


@full
@pytest.mark.parametrize("peer", ["torch", "jax", "numba"])
def test_it_works_before_and_after_a_peer(python_with_peers, peer):
    assert "ran with" in run(python_with_peers, MAIN_JOB, "redjit", peer)
    assert "ran with" in run(python_with_peers, MAIN_JOB, peer, "redjit")
