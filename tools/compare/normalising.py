"""A normalisation out of plain ops, and the shapes for which libraries have a fused one."""

from collections.abc import Callable
from typing import Any

from compare.suite import Workload

# redjit's defaults, which every contender is given
EPS = {"layer_norm": 1e-5, "rms_norm": 1e-6, "normalize": 1e-12}

# From the data, and any weights and bias, to the result
Form = Callable[..., Any]


def composed(work: Workload, library: Any) -> Form:
    """`library` is a namespace such as numpy."""
    eps = EPS.get(work.op)

    def over_slices(statistic: str, x: Any) -> Any:
        return getattr(library, statistic)(x, work.axes, keepdims=True)

    def rms_norm(x: Any, weights: Any = None, bias: Any = None) -> Any:
        y = x * library.reciprocal(library.sqrt(over_slices("mean", x * x) + eps))
        y = y if weights is None else y * weights
        return y if bias is None else y + bias

    def layer_norm(x: Any, *operands: Any) -> Any:
        return rms_norm(x - over_slices("mean", x), *operands)

    def normalize(x: Any) -> Any:
        length = library.sqrt(over_slices("sum", x * x))
        return x * library.reciprocal(library.clip(length, eps, None))

    def softmax(x: Any) -> Any:
        powers = library.exp(x - over_slices("amax", x))
        return powers * library.reciprocal(over_slices("sum", powers))

    def log_softmax(x: Any) -> Any:
        shifted = x - over_slices("amax", x)
        return shifted - library.log(over_slices("sum", library.exp(shifted)))

    forms: list[Form] = [layer_norm, rms_norm, normalize, softmax, log_softmax]
    return next(form for form in forms if form.__name__ == work.op)


def through_f32(work: Workload, form: Form, widen: Form, narrow: Form) -> Form:
    """Models compute a normalisation of 16-bit floats in f32."""
    if work.dtype not in ("f16", "bf16"):
        return form
    return lambda *arrays: narrow(form(*map(widen, arrays)))


def slices_last(work: Workload) -> list[int]:
    """The order of axes that a fused layer norm needs."""
    return sorted(range(len(work.shape)), key=lambda axis: axis in work.axes)


def weights_span(work: Workload, axes: tuple[int, ...]) -> bool:
    """Whether they vary along just these axes of the data."""
    own = (1,) * (len(work.shape) - len(work.weights)) + work.weights
    return own == tuple(n if axis in axes else 1 for axis, n in enumerate(work.shape))


def is_group_norm(work: Workload) -> bool:
    """The axes are the batch, the groups, a group's channels, and the places."""
    return work.op == "layer_norm" and work.axes == (2, 3) and weights_span(work, (1, 2))


def is_batch_norm(work: Workload) -> bool:
    others = tuple(axis for axis in range(len(work.shape)) if axis != 1)
    return work.op == "layer_norm" and work.axes == others and weights_span(work, (1,))
