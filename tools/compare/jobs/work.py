"""What a job asks of a library, and the answers that it should get."""

from dataclasses import dataclass
from types import ModuleType
from typing import Any

import numpy as np

from compare.data import Array

Axis = int | tuple[int, ...] | None


@dataclass
class Calls:
    """Functions that NumPy and redjit spell alike, each with its array and axis."""

    calls: list[tuple[str, Array, Axis]]

    def run(self, library: ModuleType) -> list[Any]:
        return [getattr(library, name)(x, axis=axis) for name, x, axis in self.calls]

    def expected(self) -> list[Any]:
        return [getattr(np, name)(x.astype(np.float64), axis=axis) for name, x, axis in self.calls]


@dataclass
class Stream:
    """Statistics of columns that arrive in batches. NumPy is spared merging the batches."""

    stats: list[str]
    batches: list[Array]

    def run(self, library: ModuleType) -> list[Any]:
        if library is np:
            return [getattr(np, name)(x, axis=0) for x in self.batches for name in self.stats]
        accumulator = library.Accumulator(self.stats, axis=0)
        for x in self.batches:
            accumulator.update(x)
        return list(accumulator.result())

    def expected(self) -> list[Any]:
        whole = np.concatenate(self.batches, dtype=np.float64)
        return [getattr(np, name)(whole, axis=0) for name in self.stats]


Work = Calls | Stream


def first_wrong(results: list[Any], expected: list[Any]) -> int | None:
    """This finds wrong answers, not the last bit's errors."""
    for number, (found, wanted) in enumerate(zip(results, expected, strict=True)):
        is_float = np.asarray(found).dtype.kind == "f"
        tolerance = 1e-5 if is_float else 0
        if np.shape(found) != np.shape(wanted) or not np.allclose(
            found, wanted, rtol=tolerance, atol=tolerance, equal_nan=True
        ):
            return number
    return None
