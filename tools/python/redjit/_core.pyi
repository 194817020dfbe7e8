from collections.abc import Iterable
from typing import Any, Protocol, SupportsIndex, TypeAlias, final

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from redjit._containers import Contents

class _DLPack(Protocol):
    def __dlpack_device__(self) -> tuple[Any, int]: ...

class _TorchDType(Protocol):
    @property
    def is_floating_point(self) -> bool: ...

# A result is an array, a scalar or a tensor, by the input and the axes, so it is typed Any.
_Input: TypeAlias = ArrayLike | _DLPack | Contents
_Where: TypeAlias = _Input | None
_Initial: TypeAlias = object  # a number or a time, or whatever NumPy converts to one
_Axes: TypeAlias = SupportsIndex | tuple[SupportsIndex, ...] | None
_Integers: TypeAlias = SupportsIndex | Iterable[SupportsIndex]
_DType: TypeAlias = DTypeLike | _TorchDType | None
_Out: TypeAlias = _DLPack | tuple[_DLPack, ...] | None
_Shape: TypeAlias = SupportsIndex | Iterable[SupportsIndex | None]
_Stats: TypeAlias = str | list[str] | tuple[str, ...]

__version__: str
BFLOAT16_BITS: np.dtype[Any]

@final
class Kernel:
    def __call__(
        self,
        x: _Input,
        out: _Out = None,
        *,
        initial: _Initial = None,
        where: _Where = True,
        weights: _Input | None = None,
    ) -> Any: ...
    @property
    def address(self) -> int: ...
    @property
    def name(self) -> str: ...
    @property
    def form(self) -> str: ...
    @property
    def plan(self) -> str: ...
    @property
    def ir(self) -> str: ...
    @property
    def optimized_ir(self) -> str: ...
    @property
    def assembly(self) -> str: ...

@final
class State:
    @staticmethod
    def create(
        request: str,
        like: _Input | State,
        shape: _Shape | None,
        weights: _Input | None,
        initial: _Initial,
        /,
    ) -> State: ...
    @staticmethod
    def load(data: bytes, /) -> State: ...
    def update(
        self,
        batch: _Input,
        offset: _Integers | None,
        where: _Where,
        weights: _Input | None,
        threads: int = 0,
        /,
    ) -> None: ...
    def merge(self, other: State, /) -> None: ...
    def read(self, as_tensors: bool, /) -> tuple[Any, ...]: ...
    def save(self) -> bytes: ...
    @property
    def count(self) -> int: ...
    @property
    def request(self) -> str: ...

def view_memory(
    owner: object,
    address: int,
    dtype: np.dtype[Any],
    shape: tuple[int, ...],
    strides: tuple[int, ...],
    /,
) -> NDArray[Any]: ...
def request_text(stats: _Stats, axis: _Integers | None, **attributes: object) -> str: ...
def request_outline(
    request: str, x: _Input, weights: _Input | None, /
) -> tuple[tuple[str, ...], tuple[int, ...], bool, bool, float, bool]: ...
def sum(
    a: _Input,
    axis: _Axes = None,
    dtype: _DType = None,
    out: _Out = None,
    keepdims: bool = False,
    initial: _Initial = None,
    where: _Where = True,
) -> Any: ...
def prod(
    a: _Input,
    axis: _Axes = None,
    dtype: _DType = None,
    out: _Out = None,
    keepdims: bool = False,
    initial: _Initial = None,
    where: _Where = True,
) -> Any: ...
def mean(
    a: _Input,
    axis: _Axes = None,
    dtype: _DType = None,
    out: _Out = None,
    keepdims: bool = False,
    *,
    where: _Where = True,
) -> Any: ...
def nansum(
    a: _Input,
    axis: _Axes = None,
    dtype: _DType = None,
    out: _Out = None,
    keepdims: bool = False,
    initial: _Initial = None,
    where: _Where = True,
) -> Any: ...
def nanprod(
    a: _Input,
    axis: _Axes = None,
    dtype: _DType = None,
    out: _Out = None,
    keepdims: bool = False,
    initial: _Initial = None,
    where: _Where = True,
) -> Any: ...
def nanmean(
    a: _Input,
    axis: _Axes = None,
    dtype: _DType = None,
    out: _Out = None,
    keepdims: bool = False,
    *,
    where: _Where = True,
) -> Any: ...
def var(
    a: _Input,
    axis: _Axes = None,
    dtype: _DType = None,
    out: _Out = None,
    ddof: float = 0,
    keepdims: bool = False,
    *,
    correction: float | None = None,
    where: _Where = True,
) -> Any: ...
def std(
    a: _Input,
    axis: _Axes = None,
    dtype: _DType = None,
    out: _Out = None,
    ddof: float = 0,
    keepdims: bool = False,
    *,
    correction: float | None = None,
    where: _Where = True,
) -> Any: ...
def nanvar(
    a: _Input,
    axis: _Axes = None,
    dtype: _DType = None,
    out: _Out = None,
    ddof: float = 0,
    keepdims: bool = False,
    *,
    correction: float | None = None,
    where: _Where = True,
) -> Any: ...
def nanstd(
    a: _Input,
    axis: _Axes = None,
    dtype: _DType = None,
    out: _Out = None,
    ddof: float = 0,
    keepdims: bool = False,
    *,
    correction: float | None = None,
    where: _Where = True,
) -> Any: ...
def min(
    a: _Input,
    axis: _Axes = None,
    out: _Out = None,
    keepdims: bool = False,
    initial: _Initial = None,
    where: _Where = True,
) -> Any: ...
def max(
    a: _Input,
    axis: _Axes = None,
    out: _Out = None,
    keepdims: bool = False,
    initial: _Initial = None,
    where: _Where = True,
) -> Any: ...
def nanmin(
    a: _Input,
    axis: _Axes = None,
    out: _Out = None,
    keepdims: bool = False,
    initial: _Initial = None,
    where: _Where = True,
) -> Any: ...
def nanmax(
    a: _Input,
    axis: _Axes = None,
    out: _Out = None,
    keepdims: bool = False,
    initial: _Initial = None,
    where: _Where = True,
) -> Any: ...
def any(
    a: _Input, axis: _Axes = None, out: _Out = None, keepdims: bool = False, *, where: _Where = True
) -> Any: ...
def all(
    a: _Input, axis: _Axes = None, out: _Out = None, keepdims: bool = False, *, where: _Where = True
) -> Any: ...
def argmin(
    a: _Input,
    axis: SupportsIndex | None = None,
    out: _Out = None,
    *,
    keepdims: bool = False,
    where: _Where = True,
) -> Any: ...
def argmax(
    a: _Input,
    axis: SupportsIndex | None = None,
    out: _Out = None,
    *,
    keepdims: bool = False,
    where: _Where = True,
) -> Any: ...
def nanargmin(
    a: _Input,
    axis: SupportsIndex | None = None,
    out: _Out = None,
    *,
    keepdims: bool = False,
    where: _Where = True,
) -> Any: ...
def nanargmax(
    a: _Input,
    axis: SupportsIndex | None = None,
    out: _Out = None,
    *,
    keepdims: bool = False,
    where: _Where = True,
) -> Any: ...
def count_nonzero(
    a: _Input, axis: _Axes = None, *, keepdims: bool = False, where: _Where = True
) -> Any: ...
def logsumexp(
    a: _Input,
    axis: _Axes = None,
    *,
    dtype: _DType = None,
    out: _Out = None,
    keepdims: bool = False,
    where: _Where = True,
) -> Any: ...
def vector_norm(
    x: _Input, *, axis: _Axes = None, keepdims: bool = False, ord: float = 2, where: _Where = True
) -> Any: ...
def var_mean(
    a: _Input,
    axis: _Axes = None,
    dtype: _DType = None,
    out: _Out = None,
    ddof: float = 0,
    keepdims: bool = False,
    *,
    correction: float | None = None,
    where: _Where = True,
) -> tuple[Any, Any]: ...
def std_mean(
    a: _Input,
    axis: _Axes = None,
    dtype: _DType = None,
    out: _Out = None,
    ddof: float = 0,
    keepdims: bool = False,
    *,
    correction: float | None = None,
    where: _Where = True,
) -> tuple[Any, Any]: ...
def min_max(
    a: _Input,
    axis: _Axes = None,
    out: _Out = None,
    keepdims: bool = False,
    initial: _Initial = None,
    where: _Where = True,
) -> tuple[Any, Any]: ...
def layer_norm(
    x: _Input,
    axis: _Axes = -1,
    weight: _Input | None = None,
    bias: _Input | None = None,
    eps: float = 1e-5,
    *,
    dtype: _DType = None,
    out: _DLPack | None = None,
    where: _Where = True,
    skip_nan: bool = False,
    return_stats: bool = False,
) -> Any: ...
def rms_norm(
    x: _Input,
    axis: _Axes = -1,
    weight: _Input | None = None,
    eps: float = 1e-6,
    *,
    dtype: _DType = None,
    out: _DLPack | None = None,
    where: _Where = True,
    skip_nan: bool = False,
    return_stats: bool = False,
) -> Any: ...
def normalize(
    x: _Input,
    axis: _Axes = -1,
    eps: float = 1e-12,
    *,
    p: float = 2,
    dtype: _DType = None,
    out: _DLPack | None = None,
    where: _Where = True,
    skip_nan: bool = False,
    return_stats: bool = False,
) -> Any: ...
def softmax(
    x: _Input,
    axis: _Axes = -1,
    *,
    scale: float = 1.0,
    dtype: _DType = None,
    out: _DLPack | None = None,
    where: _Where = True,
) -> Any: ...
def log_softmax(
    x: _Input,
    axis: _Axes = -1,
    *,
    scale: float = 1.0,
    dtype: _DType = None,
    out: _DLPack | None = None,
    where: _Where = True,
) -> Any: ...
def select(
    a: _Input,
    q: list[float],
    method: str,
    axis: _Integers | None = None,
    *,
    dtype: _DType = None,
    out: _Out = None,
    keepdims: bool = False,
    skip_nan: bool = False,
    where: _Where = True,
) -> tuple[Any, ...]: ...
def tile(A: _Input, reps: _Integers, *, out: _Out = None, dialect: str | None = None) -> Any: ...
def reduce(
    x: _Input,
    stats: _Stats,
    axis: _Integers | None = None,
    *,
    keepdims: bool | None = None,
    correction: float | None = None,
    ddof: float | None = None,
    dtype: _DType = None,
    skip_nan: bool = False,
    dialect: str | None = None,
    noop_with_empty_axes: bool = False,
    select_last_index: bool = False,
    index_dtype: _DType = None,
    initial: _Initial = None,
    where: _Where = True,
    weights: _Input | None = None,
    out: _Out = None,
) -> tuple[Any, ...]: ...
def compile(
    x: _Input,
    stats: _Stats,
    axis: _Integers | None = None,
    *,
    keepdims: bool | None = None,
    correction: float | None = None,
    ddof: float | None = None,
    dtype: _DType = None,
    skip_nan: bool = False,
    dialect: str | None = None,
    noop_with_empty_axes: bool = False,
    select_last_index: bool = False,
    index_dtype: _DType = None,
    initial: _Initial = None,
    where: _Where = True,
    weights: _Input | None = None,
    reps: _Integers = ...,
) -> Kernel: ...
def set_num_threads(threads: SupportsIndex | None, /) -> None: ...
def get_num_threads() -> int: ...
def cache_counters() -> tuple[tuple[int, int, int, int, int, int, int], tuple[int, int, int]]: ...
