"""The torch dialect against PyTorch itself."""

import os

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from random_views import views

import redjit

if os.environ.get("REDJIT_FULL") != "1":
    pytest.skip("needs PyTorch: tools/dev test --full", allow_module_level=True)

import torch

pytestmark = pytest.mark.filterwarnings("ignore:.*degrees of freedom")

# Each PyTorch function, as a statistic and its attributes.
FUNCTIONS = {
    **{name: (name, {}) for name in ("sum", "prod", "mean", "var", "std", "logsumexp")},
    **{name: (name, {}) for name in ("argmin", "argmax", "any", "all", "count_nonzero")},
    "amin": ("min", {}),
    "amax": ("max", {}),
    "nansum": ("sum", {"skip_nan": True}),
    "nanmean": ("mean", {"skip_nan": True}),
}
ONE_AXIS = {"prod", "argmin", "argmax"}
FLOATS_ONLY = {"var", "std", "logsumexp", "nanmean"}


def tensors(dtypes):
    """Small whole numbers and NaN, on which PyTorch's own rounding hardly shows."""

    def tame(x):
        x = np.array(x, x.dtype.newbyteorder("="))
        return torch.from_numpy(np.array(np.sign(x).round() if x.dtype.kind == "f" else x))

    return views(st.sampled_from(dtypes)).map(tame)


def assert_agree(theirs, ours):
    try:
        expected = theirs()
    except (RuntimeError, IndexError):
        with pytest.raises((ValueError, TypeError)):
            ours()
    else:
        torch.testing.assert_close(ours(), expected, equal_nan=True)


@pytest.mark.parametrize("name", FUNCTIONS)
@given(data=st.data())
def test_reductions(name, data):
    stat, attributes = FUNCTIONS[name]
    x = data.draw(tensors(["f4", "f8"] + ([] if name in FLOATS_ONLY else ["i1", "i4", "i8"])))
    # One past each end, and repeats, so that refusals are compared too.
    axis = st.integers(-x.ndim - 1, x.ndim)
    dim = data.draw(axis if name in ONE_AXIS else axis | st.lists(axis, max_size=3).map(tuple))
    assume((name, dim) != ("logsumexp", ()))  # PyTorch trips over a shape of its own making
    ours, theirs = {"axis": dim}, {"dim": dim}
    if name != "logsumexp" and data.draw(st.booleans()):
        ours, theirs = {}, {}
    elif name != "count_nonzero" and data.draw(st.booleans()):
        ours["keepdims"] = theirs["keepdim"] = True
    assert_agree(
        lambda: getattr(torch, name)(x, **theirs),
        lambda: redjit.reduce(x, [stat], dialect="torch", **attributes, **ours)[0],
    )


@pytest.mark.parametrize("spread", ["var", "std"])
@given(x=tensors(["f4", "f8"]), correction=st.sampled_from([0, 1, 2, 0.5, 100]))
def test_corrections(spread, x, correction):
    assert_agree(
        lambda: getattr(torch, f"{spread}_mean")(x, dim=-1, correction=correction),
        lambda: redjit.reduce(x, [spread, "mean"], axis=-1, correction=correction, dialect="torch"),
    )


@pytest.mark.parametrize(
    "dtype", [torch.bool, torch.uint8, torch.int16, torch.bfloat16, torch.half]
)
@pytest.mark.parametrize("name", ["sum", "prod", "mean", "amax", "count_nonzero"])
def test_result_types(name, dtype):
    x = torch.tensor([[1, 0, 2], [3, 1, 2]]).to(dtype)
    assert_agree(
        lambda: getattr(torch, name)(x, dim=1),
        lambda: redjit.reduce(x, [FUNCTIONS[name][0]], axis=1, dialect="torch")[0],
    )


@given(x=tensors(["f4", "i2", "?"]), dims=st.lists(st.integers(0, 3), max_size=5).map(tuple))
def test_tile(x, dims):
    assert_agree(lambda: torch.tile(x, dims), lambda: redjit.tile(x, dims, dialect="torch"))
