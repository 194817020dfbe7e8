"""The workloads of the project's suite."""

from dataclasses import dataclass
from pathlib import Path

BENCH = Path(__file__).parents[1] / "bench"


@dataclass(frozen=True)
class Workload:
    name: str
    op: str
    dtype: str
    shape: tuple[int, ...]
    axes: tuple[int, ...]  # for tile, the multiples
    layout: str = ""
    data_kind: str = ""

    @property
    def axis(self) -> int | tuple[int, ...] | None:
        """The axes as a user would write them."""
        if len(self.axes) == len(self.shape):
            return None
        return self.axes[0] if len(self.axes) == 1 else self.axes


def integers(text: str) -> tuple[int, ...]:
    return tuple(map(int, text.replace("x", ",").split(",")))


def read_suite(text_filter: str) -> list[Workload]:
    """The workloads whose name, op or type holds the text, in any letter case."""
    lines = (BENCH / "suite.tsv").read_text("utf-8").splitlines()
    _heading, *rows = (line.split("\t") for line in lines if line and not line.startswith("#"))
    return [
        Workload(name, op, dtype, integers(shape), integers(axes), *rest)
        for name, op, dtype, shape, axes, *rest in rows
        if text_filter.lower() in f"{name} {op} {dtype}"
    ]
