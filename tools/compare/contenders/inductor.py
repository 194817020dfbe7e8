"""PyTorch through torch.compile, for each exact shape."""

import os
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import torch

from compare.contenders import Call, Contender
from compare.contenders import torch as eager
from compare.data import Array
from compare.suite import Workload


def functions_of(work: Workload) -> list[Callable[..., Any]]:
    if work.normalises:
        return eager.normalisations(work)
    # Without operands, it fuses the other functions to the same loop. A contraction it would leave
    # to the library that eager PyTorch calls.
    return eager.ways_of(work).elementwise() if work.is_weighed else eager.functions(work)[:1]


def spell(work: Workload, x: Array, operands: list[Array]) -> list[Call]:
    torch.compiler.reset()  # or each call would first try the guards of earlier workloads
    tensors = [eager.to_tensor(array) for array in (x, *operands)]
    return [
        partial(torch.compile(function, dynamic=False, fullgraph=True), *tensors)
        for function in functions_of(work)
    ]


def start(threads: int) -> Contender:
    # The thread count is built into the code that it caches.
    caches = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    os.environ["TORCHINDUCTOR_CACHE_DIR"] = str(caches / "redjit-compare" / f"inductor-{threads}")
    os.environ["TORCHINDUCTOR_COMPILE_THREADS"] = "1"  # no pool of workers beside the timing
    from torch._inductor.cpu_vec_isa import pick_vec_isa

    vectors = pick_vec_isa()
    if not vectors:
        raise ImportError(
            "it would compile scalar code; it needs g++, and with conda-forge's PyTorch "
            "libsleef in LD_PRELOAD"
        )
    version = f"{torch.__version__} ({vectors.bit_width()}-bit vectors)"
    return replace(eager.start(threads), version=version, spell=spell)
