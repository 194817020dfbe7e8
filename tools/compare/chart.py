"""One bar for each workload: redjit's speedup over the fastest peer, with the roof's beside it."""

import io

import matplotlib
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullLocator

from compare.contenders import TITLES
from compare.figures import Run, describe_machine, fastest_peer, speedup

WIN, LOSS, INK = "#2a78b5", "#d9622b", "#444444"
STYLE = {"font.size": 9, "svg.fonttype": "none", "svg.hashsalt": "redjit"}


def plot(run: Run) -> Figure:
    ranked = sorted(
        (ratio, roof, f"{row['name']} ({TITLES[peer]})")
        for row in run["rows"]
        if (peer := fastest_peer(row))
        and (ratio := speedup(row))
        and (roof := speedup(row, "roof"))
    )
    ratios, roofs, labels = ([entry[i] for entry in ranked] for i in range(3))
    places = range(len(ranked))

    figure = Figure(figsize=(8, 1.5 + 0.22 * len(ranked)), layout="constrained")
    axes = figure.subplots()
    colours = [WIN if ratio >= 1 else LOSS for ratio, _, _ in ranked]
    axes.barh(places, [ratio - 1 for ratio, _, _ in ranked], 0.7, left=1, color=colours)
    axes.plot(roofs, places, "|", color=INK, markersize=9, mew=1.5, label="memory roof")
    axes.axvline(1, color=INK, linewidth=0.8)
    axes.set_xscale("log")
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    axes.xaxis.set_minor_locator(NullLocator())
    axes.xaxis.set_major_formatter("{x:g}\N{MULTIPLICATION SIGN}")
    axes.set_yticks(places, labels)
    axes.set(xlabel="times as fast as the fastest peer (in brackets)", ylim=(-1, len(ranked)))
    values = axes.secondary_yaxis("right")
    values.set_ticks(places, [f"{ratio:.2f}\N{MULTIPLICATION SIGN}" for ratio in ratios])
    for side in (axes, values):
        side.tick_params(length=0)
        side.spines[:].set_visible(False)
    axes.grid(color="#e8e8e8")
    axes.set_axisbelow(True)
    axes.legend(loc="lower right")
    mean = f"; geometric mean {run['speedup']['geometric_mean']:.2f}" if run["speedup"] else ""
    axes.set_title(f"redjit against the fastest peer{mean}\n{describe_machine(run)}", loc="left")
    return figure


def draw(run: Run, file_format: str) -> bytes:
    image = io.BytesIO()
    with matplotlib.rc_context(STYLE):
        plot(run).savefig(image, format=file_format, metadata={"Date": None})
    return image.getvalue()
