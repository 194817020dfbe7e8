"""One install for the whole run, made as the README says, and ways to use it from outside."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).resolve().parents[2]


def run_command(*command, **environment):
    done = subprocess.run(
        command,
        env=os.environ | {name: str(value) for name, value in environment.items()},
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0, f"{command} gave {done.returncode}:\n{done.stdout}{done.stderr}"
    return done.stdout


@pytest.fixture(scope="session")
def shell():
    """Runs a command, which must succeed, and gives its output. Keywords set its environment."""
    return run_command


@pytest.fixture(scope="session")
def prefix(tmp_path_factory):
    """An install that has been moved, and whose build folder is gone.

    Stock kernels take minutes to generate, so only the long run has them here.
    """
    options = [] if os.environ.get("REDJIT_FULL") == "1" else ["-DREDJIT_STOCK=OFF"]
    root = tmp_path_factory.mktemp("install")
    run_command("cmake", "-S", CHECKOUT, "-B", root / "build", *options)
    run_command("cmake", "--build", root / "build", "--parallel", str(os.cpu_count()))
    run_command("cmake", "--install", root / "build", "--prefix", root / "first")
    shutil.rmtree(root / "build")
    return (root / "first").rename(root / "moved here")


@pytest.fixture(scope="session")
def readme_block():
    """Gives the README's first code block in a language."""
    readme = (CHECKOUT / "README.md").read_text()
    return lambda language: re.search(rf"^```{language}\n(.*?)^```", readme, re.M | re.S)[1]
