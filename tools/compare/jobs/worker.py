"""One job in one process: `worker LIBRARY JOB SEED SCALE` prints its seconds."""

import sys
import time
import warnings
from importlib import import_module

from compare.jobs.recipes import make_job
from compare.jobs.work import first_wrong


def main(library_name: str, job: str, seed: str, scale: str) -> None:
    warnings.simplefilter("ignore", RuntimeWarning)  # a short batch may have a column of NaN
    library = import_module(library_name)
    work = make_job(job, int(seed), float(scale))
    start = time.perf_counter()
    results = work.run(library)
    seconds = time.perf_counter() - start
    if library_name != "numpy" and (wrong := first_wrong(results, work.expected())) is not None:
        sys.exit(f"result {wrong} differs from NumPy's in f64")
    print(seconds)


if __name__ == "__main__":
    main(*sys.argv[1:])
