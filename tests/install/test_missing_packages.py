"""A build that lacks a package stops as it is configured, and names the package."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).resolve().parents[2]
STATIC = "-DREDJIT_STATIC_LLVM=ON"


def configure(folder, *options):
    command = ["cmake", "-S", CHECKOUT, "-B", folder / "build", "-GNinja", *options]
    return subprocess.run(command, capture_output=True, text=True)


def complaint(folder, *options):
    done = configure(folder, *options)
    assert done.returncode != 0
    return " ".join(done.stderr.split())


def wrap(folder, program, word, action):
    """A program that does the action if it is given the word, and is the real one otherwise."""
    path = folder / program
    real = shutil.which(program)
    path.write_text(f'#!/bin/sh\ncase " $* " in *" {word} "*) {action};; esac\nexec {real} "$@"\n')
    path.chmod(0o755)
    return path


@pytest.mark.parametrize(
    ("flag", "package"),
    [
        ("-lzstd", "libzstd-dev"),
        ("-lz", "zlib1g-dev"),
        ("-lxml2", "libxml2-dev"),
        ("-lstdc++", "g++"),
        ("-fopenmp", "libgcc-"),
    ],
)
def test_a_library_until_it_is_installed(tmp_path, flag, package):
    compiler = wrap(tmp_path, "gcc", flag, f"[ -e {tmp_path}/installed ] || exit 1")
    assert f"install {package}" in complaint(tmp_path, STATIC, f"-DCMAKE_C_COMPILER={compiler}")
    (tmp_path / "installed").touch()
    assert configure(tmp_path).returncode == 0


@pytest.mark.parametrize(
    ("question", "action"),
    [("--version", "exit 127"), ("--includedir", "echo /nowhere; exit"), ("--libfiles", "exit 1")],
)
def test_a_part_of_llvm(tmp_path, question, action):
    config = wrap(tmp_path, "llvm-config-19", question, action)
    assert "install llvm-19-dev" in complaint(tmp_path, STATIC, f"-DREDJIT_LLVM_CONFIG={config}")


def test_the_notice_of_llvm(tmp_path):
    assert "/nowhere is missing" in complaint(tmp_path, STATIC, "-DREDJIT_LLVM_LICENSES=/nowhere")


def test_xxhash(tmp_path):
    assert "install libxxhash-dev" in complaint(tmp_path, "-DCMAKE_IGNORE_PATH=/usr/include")


def test_the_headers_of_python(tmp_path):
    python = ["-DREDJIT_PYTHON=ON", f"-DPython_EXECUTABLE={sys.executable}"]
    package = f"python3.{sys.version_info.minor}-dev"
    assert f"install {package}" in complaint(tmp_path, *python, f"-DPython_INCLUDE_DIR={tmp_path}")


def test_numpy(tmp_path, shell):
    shell(sys.executable, "-m", "venv", "--without-pip", tmp_path / "bare")
    python = ["-DREDJIT_PYTHON=ON", f"-DPython_EXECUTABLE={tmp_path}/bare/bin/python"]
    assert "pip install 'numpy>=2'" in complaint(tmp_path, *python)
