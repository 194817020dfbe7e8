"""A run as Markdown."""

import statistics
from collections.abc import Iterable
from typing import Literal

from compare.contenders import TITLES
from compare.figures import Row, Run, describe_machine, speedup, time_of

Key = Literal["time_us", "first_call_ms", "error_ulps"]


REDUCTIONS_ERROR = "at the exact result. Sums that nearly cancel magnify it."
NORMS_ERROR = (
    "at |weight| max(|z|, 1) + |bias|, where z is the exact result before those. For softmax it is"
    " at the exact result."
)


def number(value: float | None) -> str:
    if value is None:
        return "-"
    if value >= 1e6:
        return f"{value:.1e}"
    return f"{value:.{0 if value >= 100 or value == 0 else 1 if value >= 10 else 2}f}"


def table(heading: list[str], rows: Iterable[list[str]]) -> str:
    rule = ["---"] + ["---:"] * (len(heading) - 1)
    return "\n".join(f"| {' | '.join(cells)} |" for cells in [heading, rule, *rows])


def figure(row: Row, name: str, key: Key) -> float | None:
    return row["contenders"][name][key] if name in row["contenders"] else None


def time_table(run: Run) -> str:
    def cells(row: Row) -> list[str]:
        times = {name: figure(row, name, "time_us") for name in run["versions"]}
        least = min(time for name, time in times.items() if time and name != "roof")
        shown = [f"**{number(t)}**" if t == least else number(t) for t in times.values()]
        over_copy = [number(time_of(row, "redjit") / time_of(row, "roof"))] * copies
        return [row["name"], *shown, *over_copy, number(speedup(row))]

    copies = run.get("normalises", False)
    titles = [TITLES[name] for name in run["versions"]] + ["x roof"] * copies
    return table(["workload", *titles, "speedup"], map(cells, run["rows"]))


def figure_table(run: Run, key: Key) -> str:
    names = [name for name in run["versions"] if name != "roof"]
    columns = [[figure(row, name, key) for row in run["rows"]] for name in names]
    known = [[value for value in column if value is not None] for column in columns]
    rows = [
        *zip((row["name"] for row in run["rows"]), *columns, strict=True),
        ("**median**", *(statistics.median(values) if values else None for values in known)),
        ("**largest**", *(max(values, default=None) for values in known)),
    ]
    heading = ["workload", *(TITLES[name] for name in names)]
    return table(heading, ([label, *map(number, values)] for label, *values in rows))


def verdict(run: Run) -> str:
    if not (summary := run["speedup"]):
        return "No peer ran any of these workloads."
    return (
        f"Speedup over each row's fastest peer: geometric mean {summary['geometric_mean']:.2f}, "
        f"worst {summary['worst']:.2f} ({summary['worst_name']})."
    )


def cost_of_policy(run: Run) -> str:
    ratios = {row["name"]: time_of(row, "redjit") / time_of(row, "exact") for row in run["rows"]}
    worst = max(ratios, key=ratios.__getitem__)
    return (
        "The functions' time over that of exact kernels: geometric mean "
        f"{statistics.geometric_mean(ratios.values()):.2f}, worst {ratios[worst]:.2f} ({worst})."
    )


def markdown(run: Run) -> str:
    versions = ", ".join(f"{TITLES[name]} {v}" for name, v in run["versions"].items() if v)
    normalises = run.get("normalises", False)
    roof = "copies the data" if normalises else "reads the inputs and writes the output"
    parts = [
        f"{describe_machine(run)}. {versions}. A dash: the peer lacks the op, type or view.",
        "### First call",
        "Milliseconds, compiling included. Inductor keeps its code on disk, so only its first run"
        " on a machine compiles.",
        figure_table(run, "first_call_ms"),
        "### Error",
        "The largest error of any output against a reference in higher precision, in ulps of the"
        f" contender's result type {NORMS_ERROR if normalises else REDUCTIONS_ERROR}",
        figure_table(run, "error_ulps"),
        "### Time",
        "Microseconds a call from Python; the best of ten interleaved medians. The roof only"
        f" {roof}, and alone allocates nothing; on the tiniest rows"
        " it shows only the cost of a ctypes call. The speedup is the fastest peer's time over"
        " redjit's.",
        time_table(run),
        verdict(run),
    ]
    if "exact" in run["versions"]:
        parts.append(cost_of_policy(run))
    return "\n\n".join(parts)
