"""Hypothesis strategies for arrays as users hold them, and for axes."""

import numpy as np
from hypothesis import strategies as st
from numpy.lib.stride_tricks import sliding_window_view

FLOATS = ["f4", "f8", "f2"]
INTEGERS = ["i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8"]
DTYPES = st.sampled_from(FLOATS) | st.sampled_from([*INTEGERS, "?"])

# Hypothesis favours the front of a list, so the telling cases stand there.
RANKS = st.sampled_from([2, 3, 1, 4, 2, 3, 0])
EXTENTS = st.sampled_from([3, 2, 5, 1, 4, 17, 8, 33, 70, 3, 2, 0])
MOST_ELEMENTS = 600


def floats(rng, shape, kind):
    noise = rng.standard_normal(shape)
    if kind == "offset":
        return 1000 + noise
    if kind == "wide":
        return noise * 2.0 ** rng.integers(-10, 10, shape)
    if kind == "ties":
        return rng.integers(-2, 3, shape)
    if kind == "special":
        special = rng.choice([np.nan, np.nan, np.inf, -np.inf, -0.0], shape)
        return np.where(rng.random(shape) < 0.2, special, noise)
    return noise


def elements(rng, shape, dtype):
    if dtype.kind == "f":
        kind = rng.choice(["plain", "offset", "wide", "ties", "special", "special"])
        return np.array(floats(rng, shape, kind), dtype)
    if dtype.kind == "b":
        return np.array(rng.random(shape) < rng.choice([0.05, 0.5, 0.95]))
    limits = np.iinfo(dtype)
    low, high = (limits.min, limits.max) if rng.random() < 0.5 else (max(limits.min, -2), 3)
    return np.array(rng.integers(low, high, shape, dtype, endpoint=True))


def unaligned(x):
    copy = np.ndarray(x.shape, x.dtype, bytearray(x.nbytes + 1), offset=1)
    copy[...] = x
    return copy


def swapped(x):
    return x.astype(x.dtype.newbyteorder())


def packed(x):
    """A field of a record whose size is odd."""
    records = np.zeros(x.shape, [("tag", "u1"), ("value", x.dtype)])
    records["value"] = x
    return records["value"]


@st.composite
def views(draw, dtypes=DTYPES):
    """Stepped, reversed, transposed, broadcast, overlapping, unaligned, swapped or packed."""
    shape = []
    for _ in range(draw(RANKS)):
        room = MOST_ELEMENTS // max(1, int(np.prod(shape)))
        shape.append(min(draw(EXTENTS), room))
    steps = [draw(st.sampled_from([1, 1, -1, 2, -3])) for _ in shape]
    whole = tuple(extent * abs(step) for extent, step in zip(shape, steps, strict=True))
    x = elements(np.random.default_rng(draw(st.integers(0, 2**32))), whole, np.dtype(draw(dtypes)))

    twist = draw(
        st.sampled_from(["none"] * 3 + ["broadcast", "windows", unaligned, swapped, packed])
    )
    if callable(twist):
        x = twist(x)
    x = x[(*(slice(None, None, step) for step in steps), ...)]
    if twist == "broadcast":
        x = np.broadcast_to(x, (3, *x.shape))
    if twist == "windows" and x.ndim and x.shape[-1] >= 3:
        x = sliding_window_view(x, 3, axis=-1)
    return x.transpose(draw(st.permutations(range(x.ndim))))


@st.composite
def companions(draw, shape, make):
    """Broadcasts to `shape`, and lies in any way. `make` takes a generator and a shape."""
    own = [extent if draw(st.integers(0, 2)) < 2 else 1 for extent in shape]
    while own and own[0] == 1 and draw(st.booleans()):
        own.pop(0)
    array = np.array(make(np.random.default_rng(draw(st.integers(0, 2**32))), own))
    twist = draw(st.sampled_from(["none", "transposed", "reversed", unaligned, swapped, packed]))
    if twist == "transposed":
        return array.T.copy().T
    if twist == "reversed" and own:
        return array[::-1]
    return twist(array) if callable(twist) else array


def masks(shape):
    return companions(shape, lambda rng, own: rng.random(own) < rng.choice([0.5, 0.5, 0.9, 0, 1]))


def poisoned(x, where):
    """A copy with NaN, infinities and huge values at the elements that are not chosen."""
    if x.dtype.kind != "f":
        return x
    huge = min(1e30, float(np.finfo(x.dtype).max))
    poison = np.resize(np.array([np.nan, np.inf, huge, -np.inf, -huge], x.dtype), x.shape)
    copy = x.copy("K")
    np.copyto(copy, poison, where=~where)
    return copy


def one_axis(rank):
    return st.integers(-rank, rank - 1) if rank else st.none()


def axis_tuples(rank):
    if not rank:
        return st.just(())
    return st.lists(one_axis(rank), unique_by=lambda axis: axis % rank).map(tuple)


def good_axes(rank, *, several=True):
    return one_axis(rank) | st.none() | (axis_tuples(rank) if several else st.nothing())
