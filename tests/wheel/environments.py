"""Fresh Python environments, away from the checkout."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).resolve().parents[2]
MAIN_JOB = Path(__file__).with_name("main_job.py")
NEIGHBOUR_JOB = CHECKOUT / "tests" / "python" / "neighbour_job.py"

full = pytest.mark.skipif(os.environ.get("REDJIT_FULL") != "1", reason="tools/dev test --full")


def run(*command):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    done = subprocess.run(command, cwd="/", env=environment, capture_output=True, text=True)
    assert done.returncode == 0, f"{command} gave {done.returncode}:\n{done.stdout}{done.stderr}"
    return done.stdout


def install(folder, *requirements, base=sys.executable):
    """Makes a fresh environment, and gives its Python."""
    python = folder / "bin" / "python"
    run(base, "-m", "venv", "--without-pip", folder)
    run(base, "-m", "pip", "--python", python, "install", "--no-compile", *requirements)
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


def install_beside_pytorch(version, folder, wheel):
    requirement = "torch" if version == "latest" else f"torch=={version}.*"
    (packages,) = kept_environment(f"torch-{version}", requirement, "numpy").glob("lib/*/site-*")
    return install_before(packages, folder, wheel)


def import_and_fork_in_every_order(python):
    for steps in [
        "neighbour redjit neighbour fork redjit fork redjit",
        "redjit neighbour redjit fork redjit fork redjit",
        "load redjit fork neighbour redjit",
        "import neighbour fork redjit",
        "neighbour import fork redjit",
        "neighbour fork redjit",
    ]:
        assert "took every step" in run(python, NEIGHBOUR_JOB, "torch", *steps.split())
