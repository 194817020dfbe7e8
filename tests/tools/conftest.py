"""Runs the built tools, which are in the folder $REDJIT_BIN."""

import os
import re
import resource
import subprocess
from pathlib import Path

import pytest


class Tool:
    def __init__(self, name, folder):
        self.name = name
        self.path = Path(os.environ["REDJIT_BIN"]).resolve() / name
        self.folder = folder

    def run(self, *arguments, **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
        command = [self.path, *map(str, arguments)]
        return subprocess.run(command, cwd=self.folder, encoding="utf-8", check=False, **options)

    def __call__(self, *arguments, **options):
        """What a run that must succeed prints."""
        done = self.run(*arguments, **options)
        assert (done.returncode, done.stderr) == (0, "")
        return done.stdout

    def refuses(self, *arguments, **options):
        """The one-line message of a run that must fail."""
        done = self.run(*arguments, **options)
        assert done.returncode == 1
        assert done.stderr.startswith(f"{self.name}: ")
        assert done.stderr.count("\n") == 1
        return done.stderr


@pytest.fixture
def dump(tmp_path):
    return Tool("jit-dump", tmp_path)


@pytest.fixture
def run(tmp_path):
    return Tool("jit-run", tmp_path)


@pytest.fixture
def bench(tmp_path):
    return Tool("jit-bench", tmp_path)


@pytest.fixture(params=["dump", "run", "bench"])
def tool(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def capped(dump):
    """Caps a tool's memory, as its `preexec_fn`."""
    # A sanitizer reserves terabytes of address space.
    is_sanitized = re.search(rb"__[atm]san_init", dump.path.read_bytes())

    def cap():
        if not is_sanitized:
            resource.setrlimit(resource.RLIMIT_AS, (512 << 20, 512 << 20))

    return cap
