"""The workloads of the project's suite, and of the families that stand apart from it."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

BENCH = Path(__file__).parents[1] / "bench"
# Each is a suite file of jit-bench.
FAMILIES = ["suite", "masks", "norms", "quantiles"]
NORMALISATIONS = ["layer_norm", "rms_norm", "normalize", "softmax", "log_softmax"]


@dataclass(frozen=True)
class Workload:
    name: str
    op: str
    dtype: str
    shape: tuple[int, ...]
    axes: tuple[int, ...]  # for tile, the multiples
    layout: str = ""
    data_kind: str = ""
    # Shapes. A reduction has at most a mask or f32 weights. A normalisation's weights and bias
    # have the data's type.
    where: tuple[int, ...] = ()
    weights: tuple[int, ...] = ()
    bias: tuple[int, ...] = ()
    q: tuple[float, ...] = ()

    @property
    def selects(self) -> bool:
        return self.op.endswith(("median", "quantile"))

    @property
    def normalises(self) -> bool:
        return self.op in NORMALISATIONS

    @property
    def is_weighed(self) -> bool:
        """Whether it is a reduction with a mask or weights."""
        return bool(self.where or self.weights) and not self.normalises

    @property
    def axis(self) -> int | tuple[int, ...] | None:
        """The axes as a user would write them."""
        if len(self.axes) == len(self.shape):
            return None
        return self.axes[0] if len(self.axes) == 1 else self.axes


def integers(text: str) -> tuple[int, ...]:
    return tuple(map(int, text.replace("x", ",").split(",")))


def workload_of(cells: dict[str, str]) -> Workload:
    lists = ("shape", "axes", "where", "weights", "bias")
    fields: dict[str, Any] = {
        title: integers(cell) if title in lists else cell for title, cell in cells.items() if cell
    }
    fields["op"], _, q = cells["op"].removesuffix(")").partition("(q=")
    return Workload(**fields, q=tuple(json.loads(q or "[]")))


def read_suite(family: str, text_filter: str) -> list[Workload]:
    """The workloads whose name, op or type holds the text, in any letter case."""
    lines = (BENCH / f"{family}.tsv").read_text("utf-8").splitlines()
    heading, *rows = (line.split("\t") for line in lines if line and not line.startswith("#"))
    suite = (workload_of(dict(zip(heading, row, strict=False))) for row in rows)
    return [work for work in suite if text_filter.lower() in f"{work.name} {work.op} {work.dtype}"]
