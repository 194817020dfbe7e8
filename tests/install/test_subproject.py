"""redjit as a part of another CMake project, and as static libraries."""

import os
import re
import shlex
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).resolve().parents[2]
IS_FULL = os.environ.get("REDJIT_FULL") == "1"
PAGE = (CHECKOUT / "docs/building.md").read_text()
WAYS_IN = {
    "FetchContent": re.search(r"^```cmake\n(.*?)^```", PAGE, re.M | re.S)[1],
    "add_subdirectory": "add_subdirectory(redjit)",
}
PARENT = """
cmake_minimum_required(VERSION 3.25)
project(parent C)
{}
add_library(own own.c)
add_executable(jitting jitting.c)
target_link_libraries(jitting PRIVATE redjit::shape redjit::redjit)
add_executable(exported exported.c)
redjit_add_kernel(exported SYMBOL row_stats CPU native REQUEST var_mean --shape 2x4 --axes 1)
install(TARGETS exported)
"""
EXPORTED = re.search(r"^```c\n(.*?)^```", (CHECKOUT / "docs/export.md").read_text(), re.M | re.S)[1]


class Parent:
    def __init__(self, folder, shell, example, way_in):
        self.folder, self.shell, self.build = folder, shell, folder / "build"
        (folder / "CMakeLists.txt").write_text(PARENT.format(WAYS_IN[way_in]))
        (folder / "redjit").symlink_to(CHECKOUT)
        (folder / "own.c").write_text("int own;\n")
        (folder / "jitting.c").write_text(example)
        (folder / "exported.c").write_text(EXPORTED)

    def configure(self, *options):
        self.shell("cmake", "-S", self.folder, "-B", self.build, "-GNinja", *options)

    def install(self, name):
        self.shell("cmake", "--build", self.build)
        self.shell("cmake", "--install", self.build, "--prefix", self.folder / name)
        return self.folder / name


def files_in(prefix):
    return {str(path.relative_to(prefix)) for path in prefix.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def parent(tmp_path_factory, shell, readme_block):
    made = Parent(tmp_path_factory.mktemp("parent"), shell, readme_block("c"), "FetchContent")
    made.configure("-DBUILD_SHARED_LIBS=OFF", f"-DREDJIT_STOCK={IS_FULL}")
    made.install("plain")
    return made


@pytest.fixture(scope="module")
def static_prefix(parent):
    parent.configure("-DREDJIT_INSTALL=ON")
    return parent.install("asked")


def test_it_serves_the_parent_and_installs_nothing(parent, shell, readme_block):
    assert shell(parent.build / "jitting") == readme_block("text")
    assert "libredjit" not in shell("readelf", "--dynamic", parent.build / "jitting")
    assert files_in(parent.folder / "plain") == {"bin/exported"}
    assert shell(parent.folder / "plain/bin/exported") == "var 1.25 4, mean 2.5 12\n"


def test_it_leaves_the_parent_as_it_was(tmp_path, shell, readme_block):
    parent = Parent(tmp_path, shell, readme_block("c"), "add_subdirectory")
    parent.configure("-DREDJIT_STOCK=OFF")
    planned = shell("ninja", "-C", parent.build, "-t", "commands", "all")
    assert "libown.a" in planned
    assert "libredjit.so" in planned
    assert "bin/jit-dump var_mean" in planned
    assert "jit-bench" not in planned
    assert "CMAKE_BUILD_TYPE:STRING=\n" in (parent.build / "CMakeCache.txt").read_text()
    assert not (parent.build / "compile_commands.json").exists()
    if IS_FULL:
        assert files_in(parent.install("plain")) == {"bin/exported"}
        assert shell(parent.build / "jitting") == readme_block("text")


def test_static_libraries_are_installed_on_request(static_prefix, shell):
    installed = files_in(static_prefix)
    assert {"lib/libredjit.a", "lib/libredjit_shape.a", "bin/jit-run"} <= installed
    assert not any(".so" in name for name in installed)
    archives = static_prefix.glob("lib/*.a")
    names = shell("nm", "--defined-only", "--extern-only", "--just-symbols", *archives).split()
    assert {name.partition("_")[0] for name in names if not name.endswith(":")} == {"rj", "ir"}


def test_static_libraries_link_through_cmake(static_prefix, shell, readme_block, tmp_path):
    (tmp_path / "example.c").write_text(readme_block("c"))
    (tmp_path / "CMakeLists.txt").write_text(readme_block("cmake"))
    shell("cmake", "-S", tmp_path, "-B", tmp_path, f"-DCMAKE_PREFIX_PATH={static_prefix}")
    shell("cmake", "--build", tmp_path)
    assert shell(tmp_path / "example") == readme_block("text")


def test_static_libraries_link_through_pkg_config(static_prefix, shell, readme_block, tmp_path):
    (tmp_path / "example.c").write_text(readme_block("c"))
    path = static_prefix / "lib/pkgconfig"
    flags = shell("pkg-config", "--cflags", "--libs", "redjit", PKG_CONFIG_PATH=path)
    shell("cc", tmp_path / "example.c", *shlex.split(flags), "-o", tmp_path / "example")
    assert shell(tmp_path / "example") == readme_block("text")


def test_the_manual_has_a_row_for_each_option(parent):
    cache = (parent.build / "CMakeCache.txt").read_text()
    options = set(re.findall(r"^(REDJIT_\w+):(?!INTERNAL)", cache, re.M))
    rows = set(re.findall(r"^\| `(\w+)`", PAGE, re.M))
    assert "REDJIT_STOCK" in options
    assert options <= rows
