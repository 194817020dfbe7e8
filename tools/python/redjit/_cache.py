"""The counters of the kernel cache."""

from typing import NamedTuple

from redjit._core import cache_counters


class CacheInfo(NamedTuple):
    """Each miss is one compile. `bytes` counts mapped code and data."""

    hits: int
    misses: int
    evictions: int
    kernels: int
    bytes: int
    max_kernels: int
    max_bytes: int


def cache_info() -> CacheInfo:
    """The counters and the limits of this process's kernel cache."""
    return CacheInfo(*cache_counters())
