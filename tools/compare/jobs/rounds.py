"""Runs the jobs in turns, so that a noisy machine treats the libraries alike."""

import os
import subprocess
import sys
import tempfile
from typing import TypedDict

from compare.measure import confine_to, cpu_name


class Times(TypedDict):
    """Seconds, one figure for each round."""

    numpy: list[float]
    empty_folder: list[float]
    second_process: list[float]


class JobsRun(TypedDict):
    cpu: str
    seed: int
    scale: float
    jobs: dict[str, Times]


def seconds_of(library: str, job: str, seed: int, scale: float, folder: str) -> float:
    command = [sys.executable, "-m", "compare.jobs.worker", library, job, str(seed), str(scale)]
    environment = os.environ | {
        "PYTHONPATH": os.pathsep.join(sys.path),
        "PYTHONSAFEPATH": "1",
        "OMP_NUM_THREADS": "1",
        "REDJIT_CACHE_DIR": folder,
    }
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        cause = done.stderr.strip() or f"exit status {done.returncode}"
        sys.exit(f"compare: {job} failed with {library}: {cause}")
    return float(done.stdout)


def run_jobs(names: list[str], rounds: int, seed: int, scale: float) -> JobsRun:
    confine_to(1)
    jobs = {name: Times(numpy=[], empty_folder=[], second_process=[]) for name in names}
    for number in range(1, rounds + 1):
        for name, times in jobs.items():
            print(f"{number}/{rounds} {name}", file=sys.stderr, flush=True)
            with tempfile.TemporaryDirectory(prefix="redjit-jobs-") as folder:
                times["numpy"].append(seconds_of("numpy", name, seed, scale, folder))
                times["empty_folder"].append(seconds_of("redjit", name, seed, scale, folder))
                times["second_process"].append(seconds_of("redjit", name, seed, scale, folder))
    return JobsRun(cpu=cpu_name(), seed=seed, scale=scale, jobs=jobs)
