"""The wheels of `tools/dev wheel`, on other Pythons, on an old system and beside PyTorch."""

import re
import zipfile

import pytest
from environments import (
    CHECKOUT,
    MAIN_JOB,
    full,
    import_and_fork_in_every_order,
    install,
    install_beside_pytorch,
    run,
)

pytestmark = full

BUILDERS = CHECKOUT / ".venv-wheel"
TAGS = ["cp311-abi3", "cp314-cp314t"]
LOADED_FILES = """
import runpy, sys
sys.argv = sys.argv[1:]
runpy.run_path(sys.argv[0])
print(*{line.split()[-1] for line in open("/proc/self/maps") if ".so" in line})
"""
PYTORCH_JOB = """
import torch, redjit, redjit.torch
x = torch.randn(300, 4000, requires_grad=True)
compiled = torch.compile(lambda x: redjit.torch.var_mean(x, 0), fullgraph=True, backend="aot_eager")
torch.testing.assert_close(compiled(x), torch.var_mean(x, 0))
torch.testing.assert_close(*(torch.autograd.grad(f.std(x), x) for f in (redjit.torch, torch)))
torch.set_num_threads(5)
print(redjit.get_num_threads())
"""


@pytest.fixture(scope="module")
def wheels():
    made = re.findall(r"^dist/.*", run(CHECKOUT / "tools/dev", "wheel"), re.M)
    return {re.search(r"cp\w+-\w+", path)[0]: CHECKOUT / path for path in made}


def conda_python(folder, package):
    channel = ["--override-channels", "--channel", "conda-forge"]
    run("micromamba", "create", "--yes", "--quiet", *channel, "--prefix", folder, package, "pip")
    return folder / "bin/python"


@pytest.mark.parametrize("tag", TAGS)
def test_auditwheel_accepts_it(wheels, tag):
    assert wheels[tag].name.endswith(f"-{tag}-manylinux_2_28_x86_64.whl")
    verdict = " ".join(run(BUILDERS / "packers/bin/auditwheel", "show", wheels[tag]).split())
    assert int(re.search(r'following platform tag: "manylinux_2_(\d+)_x86_64', verdict)[1]) <= 28


@pytest.mark.parametrize("tag", TAGS)
def test_it_carries_and_declares_every_licence(wheels, tag):
    with zipfile.ZipFile(wheels[tag]) as archive:
        texts = {name: archive.read(name).decode(errors="replace") for name in archive.namelist()
                 if "licenses/" in name or name.endswith("METADATA")}  # fmt: skip
        assert len([name for name in archive.namelist() if ".so" in name]) == 2
    for place, phrase in [
        ("licenses/LICENSE", "MIT License"),
        ("licenses/llvm", "LLVM Exceptions"),
        ("licenses/xxhash", "Yann Collet"),
        ("licenses/zlib", "Mark Adler"),
        ("licenses/zstd", "Redistributions in binary form"),
        ("licenses/gcc", "GNU GENERAL PUBLIC LICENSE"),
        ("licenses/gcc", "GCC RUNTIME LIBRARY EXCEPTION"),
        ("METADATA", "AND Zlib AND GPL-3.0-or-later WITH GCC-exception-3.1"),
    ]:
        assert any(place in name and phrase in text for name, text in texts.items()), phrase


def test_it_runs_on_glibc_2_28_with_nothing_of_this_system(wheels, tmp_path):
    """That glibc's loader does not look in Debian's folders, and so finds no LLVM."""
    system = BUILDERS / "toolchain/x86_64-conda-linux-gnu/sysroot/lib64"
    base = BUILDERS / "python-3.11"
    python = install(tmp_path, wheels[TAGS[0]], base=base / "bin/python")
    for_numpy = tmp_path / "for-numpy"
    for_numpy.mkdir()
    for name in ["libstdc++.so.6", "libgcc_s.so.1", "libz.so.1"]:
        (for_numpy / name).symlink_to(BUILDERS / "toolchain/lib" / name)
    loader = [system / "ld-linux-x86-64.so.2", "--inhibit-cache", "--library-path"]
    printed = run(*loader, f"{system}:{for_numpy}", python, "-c", LOADED_FILES, MAIN_JOB, "redjit")
    assert "redjit/libgomp.so.1" in printed
    assert "ran with" in printed
    assert "libc-2.28.so" in printed
    assert not re.search(r"(^|\s)/(usr/)?lib|LLVM", printed)


@pytest.mark.parametrize("package", ["python=3.12", "python=3.14=*_cp314"])
def test_one_wheel_serves_later_pythons(wheels, package, tmp_path):
    base = conda_python(tmp_path / "base", package)
    assert "ran with" in run(
        install(tmp_path / "own", wheels[TAGS[0]], base=base), MAIN_JOB, "redjit"
    )


def test_free_threaded_python_keeps_its_gil_off(wheels, tmp_path):
    base = BUILDERS / "python-freethreading-3.14/bin/python"
    python = install(tmp_path, wheels["cp314-cp314t"], base=base)
    assert run(python, MAIN_JOB.with_name("threads_job.py")) == "the GIL is off\n"
    assert "ran with" in run(python, MAIN_JOB, "redjit")


@pytest.mark.parametrize("torch", ["2.3", "2.6", "latest"])
def test_it_imports_and_forks_beside_pytorch(wheels, torch, tmp_path):
    import_and_fork_in_every_order(install_beside_pytorch(torch, tmp_path, wheels[TAGS[0]]))


@pytest.mark.parametrize("order", [["redjit", "torch"], ["torch", "redjit"]])
def test_it_shares_one_openmp_with_pytorch(wheels, order, tmp_path):
    python = install_beside_pytorch("latest", tmp_path, wheels[TAGS[0]])
    printed = run(python, "-c", LOADED_FILES, MAIN_JOB, *order)
    assert printed.count("libgomp") == 1
    assert "LLVM" not in printed
    assert run(python, "-c", f"import {order[0]}{PYTORCH_JOB}") == "5\n"


def test_the_custom_ops_work_in_the_oldest_pytorch_that_they_name(wheels, tmp_path):
    assert run(install_beside_pytorch("2.6", tmp_path, wheels[TAGS[0]]), "-c", PYTORCH_JOB)
