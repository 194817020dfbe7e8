"""The ways to write a masked or weighted statistic in a library that is like NumPy.

Each statistic is made of weighted sums, in which a mask weighs 0 or 1. The ways differ in how they
take such a sum.
"""

import math
from collections.abc import Callable
from string import ascii_lowercase
from typing import Any

from compare.suite import Workload

# From the data and the operand to a result
Formula = Callable[[Any, Any], Any]


class Ways:
    """`library` is a namespace such as numpy, and `to_float` gives an array the result's type."""

    def __init__(self, work: Workload, library: Any, to_float: Callable[[Any], Any]) -> None:
        own = work.where or work.weights
        self.work = work
        self.library = library
        self.to_float = to_float
        self.operand_shape = (1,) * (len(work.shape) - len(own)) + own
        self.result_shape = tuple(n for a, n in enumerate(work.shape) if a not in work.axes)

    def elementwise(self) -> list[Formula]:
        """Those that a compiler can fuse into one loop."""
        axes, where = self.work.axes, self.library.where
        sums: list[Formula] = [lambda x, w: (x * w).sum(axes)]
        if self.work.where:
            sums.append(lambda x, mask: where(mask, x, 0).sum(axes))
        return list(map(self.statistic, sums))

    def contractions(self) -> list[Formula]:
        return [self.statistic(one) for one in (self.by_einsum(), self.by_matmul()) if one]

    def by_einsum(self) -> Formula:
        einsum, to_float = self.library.einsum, self.to_float
        letters = ascii_lowercase[: len(self.work.shape)]
        spanned = {c: n for c, n in zip(letters, self.operand_shape, strict=True) if n > 1}
        kept = "".join(c for axis, c in enumerate(letters) if axis not in self.work.axes)
        equation, shape = f"{letters},{''.join(spanned)}->{kept}", tuple(spanned.values())
        return lambda x, w: einsum(equation, to_float(x), to_float(w).reshape(shape))

    def by_matmul(self) -> Formula | None:
        """The reduced axes must be neighbours, and the operand constant along those after them."""
        shape, own, result = self.work.shape, self.operand_shape, self.result_shape
        first, end = min(self.work.axes), max(self.work.axes) + 1
        outer, length, inner = map(math.prod, (shape[:first], shape[first:end], shape[end:]))
        batch = math.prod(own[:first])
        if end - first > len(self.work.axes) or math.prod(own[end:]) > 1 or 1 < batch < outer:
            return None
        broadcast_to, to_float = self.library.broadcast_to, self.to_float
        spread = own[:first] + shape[first:end] + own[end:]

        def weighted_sum(x: Any, w: Any) -> Any:
            x, w = to_float(x), broadcast_to(to_float(w), spread)
            if batch == inner == 1:
                return (x.reshape((outer, length)) @ w.reshape((length,))).reshape(result)
            rows = w.reshape((batch, 1, length))
            return (rows @ x.reshape((outer, length, inner))).reshape(result)

        return weighted_sum

    def statistic(self, weighted_sum: Formula) -> Formula:
        where, isnan, to_float = self.library.where, self.library.isnan, self.to_float
        shape, axes, own = self.work.shape, self.work.axes, self.operand_shape
        repeats = math.prod(shape[axis] // own[axis] for axis in axes)
        kept = tuple(1 if axis in axes else n for axis, n in enumerate(shape))

        def weight_sum(w: Any) -> Any:
            total = to_float(w.reshape(own).sum(axes))
            return total * repeats if repeats > 1 else total

        def nanmean(x: Any, w: Any) -> Any:
            known = ~isnan(x)
            return weighted_sum(where(known, x, 0), w) / weighted_sum(known, w)

        def var(x: Any, w: Any) -> Any:
            total = weight_sum(w)
            deviations = x - (weighted_sum(x, w) / total).reshape(kept)
            return weighted_sum(deviations * deviations, w) / total

        formulas: dict[str, Formula] = {
            "sum": weighted_sum,
            "mean": lambda x, w: weighted_sum(x, w) / weight_sum(w),
            "nanmean": nanmean,
            "var": var,
        }
        return formulas[self.work.op]
