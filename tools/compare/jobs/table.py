"""A run of the jobs as Markdown."""

from statistics import geometric_mean, median

from compare.jobs.rounds import JobsRun
from compare.report import number

HEADING = """\
| job | NumPy | redjit, empty folder | speedup | redjit, second process | speedup |
|---|--:|--:|--:|--:|--:|"""


def jobs_markdown(run: JobsRun) -> str:
    lines = [
        f"{run['cpu']}, one thread, seed {run['seed']}, scale {run['scale']:g}.",
        "Median milliseconds for a whole job. A speedup is NumPy's time over redjit's.",
        "",
        HEADING,
    ]
    firsts, seconds = [], []
    for name, times in run["jobs"].items():
        numpy = median(times["numpy"])
        first = median(times["empty_folder"])
        second = median(times["second_process"])
        firsts.append(numpy / first)
        seconds.append(numpy / second)
        lines.append(
            f"| {name} | {number(numpy * 1e3)} | {number(first * 1e3)} | {firsts[-1]:.3g} "
            f"| {number(second * 1e3)} | {seconds[-1]:.3g} |"
        )
    means = f"{geometric_mean(firsts):.3g} | | {geometric_mean(seconds):.3g}"
    return "\n".join([*lines, f"| geometric mean | | | {means} |"])
