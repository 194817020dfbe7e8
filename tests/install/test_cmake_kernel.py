"""The example of docs/export.md, built from an install."""

import re
import subprocess
from pathlib import Path

import pytest

PAGE = (Path(__file__).resolve().parents[2] / "docs/export.md").read_text()
FOR_ARM = ["-DCMAKE_SYSTEM_NAME=Linux", "-DCMAKE_C_COMPILER=aarch64-linux-gnu-gcc"]


def block(language, number=0):
    return re.findall(rf"^```{language}\n(.*?)^```", PAGE, re.M | re.S)[number]


@pytest.fixture
def configure(prefix, tmp_path):
    """Writes a project, and gives the command that configures it."""

    def write(lists):
        (tmp_path / "example.c").write_text(block("c"))
        (tmp_path / "CMakeLists.txt").write_text(lists)
        return ["cmake", "-S", tmp_path, "-B", tmp_path / "build", f"-DCMAKE_PREFIX_PATH={prefix}"]

    return write


@pytest.fixture
def build(configure, shell, tmp_path):
    def make(lists, *flags):
        shell(*configure(lists), *flags)
        shell("cmake", "--build", tmp_path / "build")
        return tmp_path / "build/example"

    return make


@pytest.mark.parametrize("generator", ["Unix Makefiles", "Ninja"])
def test_example_needs_only_libc_and_follows_its_request(build, shell, generator):
    program = build(block("cmake"), "-G", generator)
    assert shell(program) == block("text")
    assert re.findall(r"NEEDED.*\[(.*)\]", shell("readelf", "-d", program)) == ["libc.so.6"]
    assert not re.search(r" T (rj_|LLVM)", shell("nm", program))
    assert shell(build(block("cmake").replace("var_mean", "min_max"))) == "var 1 10, mean 4 14\n"


def test_example_for_arm(build, shell):
    program = build(block("cmake"), *FOR_ARM, "-DKERNEL_CPU=neoverse-n1")
    assert shell("qemu-aarch64", "-L", "/usr/aarch64-linux-gnu", program) == block("text")


@pytest.mark.parametrize("generator", ["Unix Makefiles", "Ninja"])
def test_flexible_example(configure, shell, tmp_path, generator):
    command = configure(block("cmake").split("redjit_add_kernel")[0] + block("cmake", 1))
    (tmp_path / "example.c").write_text(block("c", 1))
    (tmp_path / "build").mkdir()
    (tmp_path / "build/axb").touch()  # a shell must not take ?x? for this file
    shell(*command, "-G", generator)
    shell("cmake", "--build", tmp_path / "build")
    assert shell(tmp_path / "build/example") == block("text", 1)


def test_example_with_operands(configure, shell, tmp_path):
    command = configure(block("cmake").split("redjit_add_kernel")[0] + block("cmake", 2))
    (tmp_path / "example.c").write_text(block("c", 2))
    (tmp_path / "build").mkdir()
    (tmp_path / "build/axb").touch()
    shell(*command)
    shell("cmake", "--build", tmp_path / "build")
    assert shell(tmp_path / "build/example") == block("text", 2)


def test_example_on_threads_needs_only_libc(configure, shell, tmp_path):
    command = configure(block("cmake").split("redjit_add_kernel")[0] + block("cmake", 3))
    (tmp_path / "example.c").write_text(block("c", 3))
    shell(*command)
    shell("cmake", "--build", tmp_path / "build")
    program = tmp_path / "build/example"
    assert shell(program) == block("text", 3)
    assert re.findall(r"NEEDED.*\[(.*)\]", shell("readelf", "-d", program)) == ["libc.so.6"]

    shell(*command[:4], tmp_path / "arm", command[5], *FOR_ARM, "-DKERNEL_CPU=neoverse-n1")
    shell("cmake", "--build", tmp_path / "arm")
    emulated = ["qemu-aarch64", "-L", "/usr/aarch64-linux-gnu", tmp_path / "arm/example"]
    assert shell(*emulated) == block("text", 3)


def test_op_text_from_another_directory(build, shell, tmp_path):
    op = 'v1:var_mean(axes=[1], label="a;b $x")'
    (tmp_path / "kernels").mkdir()
    (tmp_path / "kernels/CMakeLists.txt").write_text(
        f"redjit_add_kernel(example SYMBOL row_stats CPU native REQUEST [=[{op}]=] --shape 2x4)"
    )
    lists = block("cmake").split("redjit_add_kernel")[0] + "add_subdirectory(kernels)"
    assert shell(build(lists)) == block("text")
    assert op in next(tmp_path.rglob("row_stats.h")).read_text()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [("CPU ${KERNEL_CPU}", "", "CPU is missing"), ("row_stats", "../x", "no C identifier")],
)
def test_bad_call_is_refused(configure, old, new, message):
    command = configure(block("cmake").replace(old, new))
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode != 0
    assert message in done.stderr
