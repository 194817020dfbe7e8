"""Runs the contenders on the workloads."""

import os
import platform
import re
import sys
import time
from pathlib import Path

from compare.accuracy import error_in_ulps, error_sizes, is_near, reference
from compare.contenders import TITLES, Call, Contender
from compare.data import Array, make_input, make_operands
from compare.figures import Figures, Row, Run, speedup, summarise
from compare.race import race
from compare.suite import Workload

# A library starts up in its first call, which no workload should pay for.
WARM_UP = Workload("warm-up", "sum", "f32", (37, 3), (0,))


def confine_to(threads: int) -> None:
    """Call it before loading a contender: some size their pools by the affinity."""
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:threads])


def restart_confined(threads: int) -> None:
    """For NumPy's BLAS, which sized its pool when this process loaded it."""
    if len(os.sched_getaffinity(0)) > threads:
        confine_to(threads)
        os.execv(sys.executable, sys.orig_argv)


def cpu_name() -> str:
    info = Path("/proc/cpuinfo").read_text()
    model = re.search(r"model name\s*: (.*)", info)
    vectors = " with AVX-512" if "avx512f" in info else " with AVX2" if "avx2" in info else ""
    return (model[1] if model else platform.machine()) + vectors


def first_call(
    name: str,
    contender: Contender,
    call: Call,
    work: Workload,
    exact: list[Array],
    sizes: Array | None,
) -> tuple[float, float | None]:
    """Its seconds, and its error in ulps."""
    start = time.perf_counter()
    results = call()
    seconds = time.perf_counter() - start
    if not contender.to_numpy:
        return seconds, None
    found = map(contender.to_numpy, results if isinstance(results, tuple | list) else [results])
    pairs = list(zip(found, exact, strict=True))
    error = max(error_in_ulps(*pair, sizes) for pair in pairs)
    # These are formulas of our own making, so a wrong one must not pass for a peer's error.
    is_ours = work.is_weighed or work.normalises or work.selects
    if is_ours and not all(is_near(*pair) for pair in pairs):
        sys.exit(f"\ncompare: {TITLES[name]} gives a wrong result for {work.name}")
    return seconds, error


def measure_row(work: Workload, contenders: dict[str, Contender], threads: int) -> Row:
    x, operands = make_input(work), make_operands(work)
    exact, sizes = reference(work, x, operands), error_sizes(work, x, operands)
    entries = [
        (name, call) for name, one in contenders.items() for call in one.spell(work, x, operands)
    ]
    firsts = [
        first_call(name, contenders[name], call, work, exact, sizes) for name, call in entries
    ]
    times = race([call for _, call in entries], threads)

    best: dict[str, Figures] = {}
    for (name, _), (first, error), seconds in zip(entries, firsts, times, strict=True):
        if name not in best or seconds * 1e6 < best[name]["time_us"]:
            best[name] = Figures(time_us=seconds * 1e6, first_call_ms=first * 1e3, error_ulps=error)
    return Row(name=work.name, contenders=best)


def measure(suite: list[Workload], contenders: dict[str, Contender], threads: int) -> Run:
    for contender in contenders.values():
        for call in contender.spell(WARM_UP, make_input(WARM_UP), []):
            call()
    rows = []
    for number, work in enumerate(suite, 1):
        print(f"{number}/{len(suite)} {work.name}", end="", file=sys.stderr, flush=True)
        rows.append(measure_row(work, contenders, threads))
        ratio = speedup(rows[-1])
        print(f": speedup {ratio:.2f}" if ratio else ": no peer", file=sys.stderr)
    versions = {name: contender.version for name, contender in contenders.items()}
    return Run(
        cpu=cpu_name(),
        threads=threads,
        versions=versions,
        rows=rows,
        speedup=summarise(rows),
        normalises=suite[0].normalises,
    )
