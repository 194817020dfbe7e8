"""Runs the contenders on the workloads."""

import os
import platform
import re
import sys
import time
from pathlib import Path

from compare.accuracy import error_in_ulps, reference
from compare.contenders import Call, Contender
from compare.data import Array, make_input
from compare.figures import Figures, Row, Run, speedup, summarise
from compare.race import race
from compare.suite import Workload

# A library starts up in its first call, which no workload should pay for.
WARM_UP = Workload("warm-up", "sum", "f32", (37, 3), (0,))


def confine_to(threads: int) -> None:
    """Call it before loading a contender: some size their pools by the affinity."""
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:threads])


def cpu_name() -> str:
    info = Path("/proc/cpuinfo").read_text()
    model = re.search(r"model name\s*: (.*)", info)
    vectors = " with AVX-512" if "avx512f" in info else " with AVX2" if "avx2" in info else ""
    return (model[1] if model else platform.machine()) + vectors


def first_call(contender: Contender, call: Call, exact: list[Array]) -> tuple[float, float | None]:
    """Its seconds, and its error in ulps."""
    start = time.perf_counter()
    results = call()
    seconds = time.perf_counter() - start
    if not contender.to_numpy:
        return seconds, None
    found = map(contender.to_numpy, results if isinstance(results, tuple | list) else [results])
    return seconds, max(error_in_ulps(*pair) for pair in zip(found, exact, strict=True))


def measure_row(work: Workload, contenders: dict[str, Contender], threads: int) -> Row:
    x = make_input(work)
    exact = reference(work, x)
    entries = [(name, call) for name, one in contenders.items() for call in one.spell(work, x)]
    firsts = [first_call(contenders[name], call, exact) for name, call in entries]
    times = race([call for _, call in entries], threads)

    best: dict[str, Figures] = {}
    for (name, _), (first, error), seconds in zip(entries, firsts, times, strict=True):
        if name not in best or seconds * 1e6 < best[name]["time_us"]:
            best[name] = Figures(time_us=seconds * 1e6, first_call_ms=first * 1e3, error_ulps=error)
    return Row(name=work.name, contenders=best)


def measure(suite: list[Workload], contenders: dict[str, Contender], threads: int) -> Run:
    for contender in contenders.values():
        for call in contender.spell(WARM_UP, make_input(WARM_UP)):
            call()
    rows = []
    for number, work in enumerate(suite, 1):
        print(f"{number}/{len(suite)} {work.name}", end="", file=sys.stderr, flush=True)
        rows.append(measure_row(work, contenders, threads))
        ratio = speedup(rows[-1])
        print(f": speedup {ratio:.2f}" if ratio else ": no peer", file=sys.stderr)
    versions = {name: contender.version for name, contender in contenders.items()}
    return Run(
        cpu=cpu_name(), threads=threads, versions=versions, rows=rows, speedup=summarise(rows)
    )
