"""Runs an op by its framework's name, through the C library's lookup and jit-run."""

import os
import subprocess
import tempfile
from pathlib import Path

import numpy as np


def tool(name, *arguments):
    path = Path(os.environ["REDJIT_BIN"]).resolve() / name
    command = [path, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=300, check=False)


def run_op(op, x, *flags, **operands):
    """Each result, by its name. A keyword is a flag that takes an array.

    A refusal raises ValueError.
    """
    with tempfile.TemporaryDirectory() as folder:
        source, results = Path(folder, "x.npy"), Path(folder, "results")
        np.save(source, x)
        for name, array in operands.items():
            np.save(Path(folder, f"{name}.npy"), array)
            flags += f"--{name}", Path(folder, f"{name}.npy")
        done = tool("jit-run", op, source, *flags, "-o", results)
        if done.returncode:
            raise ValueError(done.stderr)
        return {path.stem: np.load(path) for path in results.glob("*.npy")}
