"""The counters of the kernel cache."""

from typing import NamedTuple

from redjit._core import cache_counters


class _Fields(NamedTuple):
    hits: int
    misses: int
    evictions: int
    kernels: int
    bytes: int
    max_kernels: int
    max_bytes: int


class CacheInfo(_Fields):
    """A tuple of seven fields. `bytes` counts mapped code and data.

    `misses` is the sum of `compiles`, `folder_loads` and `stock_hits`. Those three are attributes
    alone, since programs unpack the tuple.
    """

    compiles: int = 0
    folder_loads: int = 0
    stock_hits: int = 0


def cache_info() -> CacheInfo:
    """The counters and the limits of this process's kernel cache."""
    fields, sources = cache_counters()
    info = CacheInfo(*fields)
    info.compiles, info.folder_loads, info.stock_hits = sources
    return info
