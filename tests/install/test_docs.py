"""Runs the fenced blocks of each page in order, in one folder, with an install in ~/.local.

A block that nothing here can run fails the test, unless NOT_RUN names it.
"""

import doctest
import os
import re
import subprocess
import textwrap
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest

CHECKOUT = Path(__file__).resolve().parents[2]
PAGES = [CHECKOUT / "README.md", *sorted(CHECKOUT.glob("docs/*.md"))]

# How a command, or a block that is no code, starts.
NOT_RUN = (
    # Installs; the fixture `prefix` makes the same one.
    "tools/dev ",
    "cmake -S . -B build",
    "cmake --build build",
    "cmake --install build",
    "include(FetchContent)",  # test_subproject.py builds it
    # Long benchmarks.
    "jit-bench --sweep",
    "jit-bench --suite tools/bench/suite.tsv --versus policy",
    "PYTHONPATH=tools python -m compare",
    # Diagrams.
    "op + tensor ->",
    "for each unit",
    "outputs ->",
)


class Block(NamedTuple):
    language: str
    text: str


def blocks_of(page):
    fenced = re.findall(r"^ *(```+|~~~+)(.*)\n((?s:.*?))^ *\1$", page, re.M)
    assert 2 * len(fenced) == len(re.findall(r"^ *(```|~~~)", page, re.M)), "a fence is open"
    return [Block(language.strip(), textwrap.dedent(text)) for _, language, text in fenced]


def bash(script):
    command = ["bash", "-euo", "pipefail", "-c", script]
    return subprocess.run(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False
    )


def output_of(script):
    done = bash(script)
    assert done.returncode == 0, f"{script}\n{done.stdout}"
    return done.stdout


class Reader:
    """Follows one page. A C block is a program, and a later `text` block is what it prints.

    The page's CMake blocks together make the project that builds its programs.
    """

    def __init__(self, page):
        self.blocks = blocks_of(page)
        self.names = {}
        self.printed = None
        self.shell_output = ""

    def follow(self):
        for language, text in self.blocks:
            if language == "sh" or not text.startswith(NOT_RUN):
                run = getattr(self, f"run_{language}", None)
                assert run, f"no test runs this block:\n{text}"
                run(text)
        assert not self.printed, f"the page does not show this output:\n{self.printed}"

    def run_sh(self, text):
        commands = text.replace("\\\n", " ").splitlines()
        script = "\n".join(command for command in commands if not command.startswith(NOT_RUN))
        self.shell_output = output_of(script)

    def run_asm(self, text):
        """An excerpt of what the last `sh` block printed. Registers differ between LLVMs."""
        assert set(re.findall(r"^\w+", text, re.M)) <= set(self.shell_output.split())

    def run_console(self, text):
        before, *examples = re.split(r"^\$ ", text, flags=re.M)
        assert not before, f"no command gives this:\n{before}"
        for example in examples:
            typed, shown = example.split("\n", 1)
            assert bash(typed).stdout == shown

    def run_python(self, text):
        if not text.startswith(">>>"):
            exec(text, self.names)
            return
        example = doctest.DocTestParser().get_doctest(text, self.names, "the page", None, 0)
        assert not doctest.DocTestRunner().run(example, clear_globs=False).failed, text
        self.names = example.globs

    def run_c(self, text):
        assert not self.printed, f"the page does not show this output:\n{self.printed}"
        Path("example.c").write_text(text)
        if lists := [block.text for block in self.blocks if block.language == "cmake"]:
            Path("CMakeLists.txt").write_text("".join(lists))
            output_of("cmake -B made -DCMAKE_PREFIX_PATH=$HOME/.local; cmake --build made")
            self.printed = output_of("made/example")
        else:
            output_of(
                "cc -std=c11 -Wall -Wextra -Wpedantic -Werror example.c -I$HOME/.local/include "
                "-L$HOME/.local/lib -Wl,-rpath,$HOME/.local/lib -lredjit"
            )
            self.printed = output_of("./a.out")

    def run_cmake(self, text):
        languages = [block.language for block in self.blocks]
        assert "c" in languages, f"no program is built with this:\n{text}"

    def run_text(self, text):
        if text.startswith("v1:"):
            for op in text.splitlines():
                output_of(f"jit-dump '{op}' --shape 2x3x4")
            return
        assert self.printed is not None, f"no test runs this block:\n{text}"
        assert self.printed == text
        self.printed = None


@pytest.fixture
def _home(prefix, tmp_path, monkeypatch):
    (tmp_path / ".local").symlink_to(prefix)
    (tmp_path / "tools").symlink_to(CHECKOUT / "tools")
    np.save(tmp_path / "photo.npy", np.arange(60, dtype=np.uint8).reshape(4, 5, 3))
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("PATH", str(tmp_path / ".local/bin"), prepend=os.pathsep)
    monkeypatch.chdir(tmp_path)


@pytest.mark.usefixtures("_home")
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples(page):
    if page.name == "torch.md":
        pytest.importorskip("torch")
    Reader(page.read_text()).follow()


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("", "anything"),
        ("rust", "fn main() {}"),
        ("text", "the output of nothing"),
        ("cmake", "project(unused)"),
        ("sh", "false | cat\ntrue"),
        ("asm", "vaddpd %ymm0, %ymm1, %ymm2"),
        ("console", "$ echo 1\n2"),
        ("python", ">>> 1\n2"),
    ],
)
def test_a_wrong_or_unrun_block_fails(language, text):
    with pytest.raises(AssertionError):
        Reader(f"```{language}\n{text}\n```\n").follow()
