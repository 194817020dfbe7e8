"""Each contender's best natural spelling of each workload."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from typing import Any

import numpy as np

from compare.data import Array
from compare.suite import Workload

Call = Callable[[], Any]

PEERS = {
    "numpy": "NumPy",
    "einsum": "einsum",
    "torch": "PyTorch",
    "inductor": "Inductor",
    "jax": "JAX",
    "onnxruntime": "ONNX Runtime",
    "sort": "np.sort",
    "bottleneck": "bottleneck",
    "numbagg": "numbagg",
}
TITLES = {**PEERS, "redjit": "redjit", "exact": "redjit.compile", "roof": "roof"}


@dataclass(frozen=True)
class Contender:
    version: str
    # Calls that do the work, of which the fastest counts; none if it lacks the op, type or view.
    # It gets the data and any operands. Any compiling is left to the first call.
    spell: Callable[[Workload, Array, list[Array]], list[Call]]
    # None: it computes nothing.
    to_numpy: Callable[[Any], Array] | None = np.asarray


def takes_part(name: str, work: Workload) -> bool:
    """Quantiles have peers of their own, and only a mask or weights bring in einsum."""
    if name == "einsum":
        return work.is_weighed
    return name == "numpy" or (name in ("sort", "bottleneck", "numbagg")) == work.selects


def load(name: str, threads: int) -> Contender:
    """Imports only the contender's own library, so the others need not be installed."""
    contender: Contender = import_module(f"{__name__}.{name}").start(threads)
    return contender
