"""The package as users get it: built, installed and run away from the checkout."""

import os
import re
import sys
import sysconfig
import zipfile

import pytest
from environments import (
    CHECKOUT,
    MAIN_JOB,
    full,
    import_and_fork_in_every_order,
    install,
    install_before,
    install_beside_pytorch,
    kept_environment,
    run,
)

SYSTEM_LIBRARIES = {"libc", "libm", "libgcc_s", "libstdc++", "libgomp", "libz", "libzstd"}


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    """Built from the source distribution, which is thereby known to be whole.

    Stock kernels take minutes to generate, so only the long run has them here.
    """
    options = [] if os.environ.get("REDJIT_FULL") == "1" else ["-Ccmake.define.REDJIT_STOCK=OFF"]
    folder = tmp_path_factory.mktemp("dist")
    run(sys.executable, "-m", "build", "--no-isolation", "--outdir", folder, *options, CHECKOUT)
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


def test_it_keeps_to_the_stable_abi(wheel, extension):
    assert "-cp311-abi3-" in wheel.name
    assert extension.name == "_core.abi3.so"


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
    import_and_fork_in_every_order(
        install_beside_pytorch(torch, tmp_path, request.getfixturevalue(kind))
    )
