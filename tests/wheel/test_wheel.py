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
NEIGHBOUR_JOB = CHECKOUT / "tests" / "python" / "neighbour_job.py"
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


def install_before(packages, folder, wheel):
    """The wheel in a fresh environment, which sees a folder of packages behind its own."""
    python = install(folder, "--no-deps", wheel)
    (own,) = folder.glob("lib/*/site-packages")
    (own / "peers.pth").write_text(str(packages))
    return python


def kept_environment(name, *requirements):
    """An environment that later runs find again, since PyTorch takes gigabytes to download."""
    folder = CHECKOUT / ".venv-kept" / f"{name}-{sys.implementation.cache_tag}"
    receipt = folder / "installed"
    if not receipt.exists():
        install(folder, *requirements)
        receipt.touch()
    return folder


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
    return install_before(sysconfig.get_path("purelib"), tmp_path_factory.mktemp("peers"), wheel)


@pytest.fixture(scope="module")
def repaired_wheel(wheel, tmp_path_factory):
    """It has a libgomp of its own, under another name."""
    tools = kept_environment("auditwheel", "auditwheel", "patchelf") / "bin"
    folder = tmp_path_factory.mktemp("repaired")
    repair = ["auditwheel", "repair", "--plat", "auto", "--wheel-dir", folder, wheel]
    run("env", f"PATH={tools}:{os.environ['PATH']}", *repair)
    (path,) = folder.glob("*.whl")
    with zipfile.ZipFile(path) as archive:
        assert any("libgomp-" in name for name in archive.namelist())
    return path


def test_it_holds_the_typed_package_and_nothing_else(unpacked):
    header = (CHECKOUT / "include" / "redjit_shape.h").read_text()
    version = re.search(r'#define RJ_VERSION "(.*)"', header)[1]
    assert {path.name for path in unpacked.iterdir()} == {"redjit", f"redjit-{version}.dist-info"}
    assert (unpacked / "redjit" / "py.typed").exists()


@pytest.mark.parametrize(
    ("part", "licence", "words"),
    [
        ("xxhash", "BSD-2-Clause", ["Yann Collet", "Redistributions in binary form"]),
        ("llvm", "Apache-2.0 WITH LLVM-exception", ["LLVM Exceptions", "CONDITIONS FOR USE"]),
        ("llvm", "BSD-3-Clause", ["Henry Spencer", "Neither the name of the University"]),
        ("llvm", "Unicode-DFS-2015", ["Unicode, Inc.", "Permission is hereby granted"]),
    ],
)
def test_it_carries_and_declares_the_licences_of_its_parts(unpacked, part, licence, words):
    notice = "".join(path.read_text() for path in (unpacked / "redjit/licenses" / part).iterdir())
    assert [phrase for phrase in words if phrase not in notice] == []
    (metadata,) = unpacked.glob("*.dist-info/METADATA")
    assert licence in re.search("^License-Expression: .*", metadata.read_text(), re.M)[0]


def test_it_needs_only_system_libraries(extension):
    dynamic = run("readelf", "--dynamic", extension)
    needed = set(re.findall(r"\(NEEDED\).*\[(lib.*)\.so", dynamic))
    assert {"libc"} <= needed <= SYSTEM_LIBRARIES
    assert "PATH)" not in dynamic


def test_it_needs_no_openmp_newer_than_old_pytorchs(extension):
    versions = set(re.findall(r"Name: (G?OMP_\S+)", run("readelf", "--version-info", extension)))
    assert {"OMP_1.0"} <= versions <= {"OMP_1.0", "OMP_2.0", "GOMP_4.0"}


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


@full
@pytest.mark.parametrize("kind", ["wheel", "repaired_wheel"])
@pytest.mark.parametrize("torch", ["2.3", "2.6", "latest"])
def test_it_imports_and_forks_beside_pytorch(request, torch, kind, tmp_path):
    requirement = "torch" if torch == "latest" else f"torch=={torch}.*"
    (packages,) = kept_environment(f"torch-{torch}", requirement, "numpy").glob("lib/*/site-*")
    python = install_before(packages, tmp_path, request.getfixturevalue(kind))
    for steps in [
        "neighbour redjit neighbour fork redjit fork redjit",
        "redjit neighbour redjit fork redjit fork redjit",
        "load redjit fork neighbour redjit",
        "import neighbour fork redjit",
        "neighbour import fork redjit",
        "neighbour fork redjit",
    ]:
        assert "took every step" in run(python, NEIGHBOUR_JOB, "torch", *steps.split())
