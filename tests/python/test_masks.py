"""A masked element is never read as data, whatever carries the mask: it is left out, or refused."""

import subprocess
import sys
from collections import deque

import dask.array as da
import numpy as np
import pytest
import xarray as xr
from astropy import units
from astropy.nddata import CCDData, NDData, NDDataArray
from astropy.table import MaskedColumn, Table
from astropy.utils.masked import Masked
from entrances import ENTRANCES

import redjit
import redjit.dask

DATA = np.array([1.0, 2.0, 1000.0])
LAST = np.array([False, False, True])
NONE = np.zeros(3, bool)
REFUSAL = r"masked array.*not supported"


class Converts:
    def __init__(self, array):
        self.array = array

    def __array__(self, *_, **__):
        return self.array


class HasMask(Converts):
    def __init__(self, array, mask):
        super().__init__(array)
        self.mask = mask


class ExportsWithMask(HasMask):
    def __dlpack__(self, **options):
        return self.array.__dlpack__(**options)

    def __dlpack_device__(self):
        return self.array.__dlpack_device__()


class Subclass(np.ndarray):
    pass


def subclass_with(mask):
    array = DATA.copy().view(Subclass)
    array.mask = mask
    return array


def late_in_a_dask_graph(wrap):
    """Neither the array's meta nor its first chunk shows the mask."""
    chunks = da.from_array(DATA, chunks=2)
    return chunks.map_blocks(lambda chunk: wrap(chunk) if len(chunk) == 1 else chunk, meta=DATA)


CARRIERS = {
    "np.ma": lambda mask: np.ma.array(DATA, mask=mask),
    "MaskedColumn": lambda mask: MaskedColumn(DATA, mask=mask),
    "NDData": lambda mask: NDData(DATA, mask=mask),
    "Dask": lambda mask: da.from_array(np.ma.array(DATA, mask=mask), chunks=2),
    "Masked": lambda mask: Masked(DATA, mask),
    "Masked quantity": lambda mask: Masked(DATA * units.m, mask),
    "CCDData": lambda mask: CCDData(DATA, mask=mask, unit="adu"),
    "NDDataArray": lambda mask: NDDataArray(DATA, mask=mask),
    "xarray of Masked": lambda mask: xr.DataArray(Masked(DATA, mask)),
    "Variable of Masked": lambda mask: xr.Variable("x", Masked(DATA, mask)),
    "__array__": lambda mask: Converts(np.ma.array(DATA, mask=mask)),
    "attribute": lambda mask: HasMask(DATA, mask),
    "flags": lambda mask: HasMask(DATA, mask * 4),
    "byte flags": lambda mask: HasMask(DATA, mask * np.uint8(4)),
    "DLPack": lambda mask: ExportsWithMask(DATA, mask),
    "subclass": subclass_with,
    "Dask of Masked": lambda mask: late_in_a_dask_graph(lambda chunk: Masked(chunk, mask[2:])),
}
SEQUENCES = {
    "list": lambda mask: [DATA, np.ma.array(DATA, mask=mask)],
    "tuples": lambda mask: ((np.ma.array(DATA, mask=mask),),),
    "deque": lambda mask: deque([np.ma.array(DATA, mask=mask)]),
    "list of elements": lambda mask: list(np.ma.array(DATA, mask=mask)),
    "list with Dask": lambda mask: [da.from_array(DATA), HasMask(DATA, mask)],
}


@pytest.mark.parametrize("entrance", ENTRANCES)
@pytest.mark.parametrize("carry", CARRIERS.values(), ids=CARRIERS)
def test_masked_elements_are_left_out_or_refused(carry, entrance):
    enter = ENTRANCES[entrance]
    if entrance in ("tile", "list"):
        with pytest.raises(redjit.UnsupportedError, match=REFUSAL):
            enter(carry(LAST))
    else:
        assert float(enter(carry(LAST))) == 2
    assert float(enter(carry(NONE))) == 1000


@pytest.mark.parametrize("enter", ENTRANCES.values(), ids=ENTRANCES)
@pytest.mark.parametrize("carry", SEQUENCES.values(), ids=SEQUENCES)
def test_a_sequence_is_refused_if_it_hides_something(carry, enter):
    if carry is SEQUENCES["list with Dask"] and enter is ENTRANCES["dask"]:
        assert enter(carry(LAST)) == 1000  # Dask stacks the items, and the first has no mask
        return
    with pytest.raises(redjit.UnsupportedError, match=REFUSAL):
        enter(carry(LAST))
    assert enter(carry(NONE)) == 1000


@pytest.mark.parametrize("enter", ENTRANCES.values(), ids=ENTRANCES)
def test_a_masked_table_is_refused(enter):
    with pytest.raises(redjit.UnsupportedError, match=REFUSAL):
        enter(Table([MaskedColumn(DATA, mask=LAST)]))


def test_two_masks_both_count():
    assert redjit.sum(HasMask(np.ma.array(DATA, mask=LAST), LAST[::-1])) == 2


def test_one_flag_may_mask_everything():
    assert redjit.sum(NDData(DATA, mask=True)) is np.ma.masked
    assert redjit.sum(np.ma.masked) is np.ma.masked
    assert redjit.sum(Masked(DATA, LAST)[2]).mask


@pytest.mark.parametrize("name", ["where", "weights", "initial"])
def test_other_arguments_may_hide_nothing(name):
    plain = {"where": ~LAST, "weights": DATA, "initial": np.array(2.0)}[name]
    with pytest.raises(redjit.UnsupportedError, match=f"{name} is .*{REFUSAL}"):
        redjit.reduce(DATA, "sum", **{name: np.ma.array(plain, mask=True)})
    got = redjit.reduce(DATA, "sum", **{name: np.ma.array(plain, mask=False)})
    assert got == redjit.reduce(DATA, "sum", **{name: plain})


@pytest.mark.parametrize(
    "x",
    [
        xr.DataArray(DATA, {"mask": ("x", LAST)}, dims="x"),
        xr.DataArray(DATA, attrs={"mask": LAST}),
        HasMask(DATA, True),
        HasMask(DATA, "ocean"),
        HasMask(DATA, len),
    ],
)
def test_other_things_named_mask_hide_nothing(x):
    assert redjit.sum(x) == 1003


def test_a_kernel_looks_at_every_argument():
    arrays = DATA, Masked(DATA, LAST), np.ma.array(DATA), np.ma.array(DATA, mask=LAST[::-1])
    for example in arrays:
        kernel = redjit.compile(example, "sum")
        assert [float(kernel(x)[0]) for x in arrays] == [1003, 3, 1003, 1002]
        assert kernel(np.ma.array(DATA, mask=True))[0] is np.ma.masked


def test_out_may_not_hide_a_result():
    out = Masked(np.zeros(3), LAST)
    with pytest.raises(redjit.UnsupportedError, match=r"out is .* masked array.*plain array"):
        redjit.sum([DATA], 0, out=out)
    assert not out.unmasked.any()
    out.mask = NONE
    assert redjit.sum([DATA], 0, out=out).unmasked.tolist() == DATA.tolist()


def test_no_container_library_is_imported():
    program = """
import sys, numpy, redjit
redjit.sum([numpy.ones(2).view(numpy.memmap), range(2)])
print(*sys.modules)
"""
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert "redjit" in loaded
    assert not {"astropy", "dask", "jax", "pandas", "polars", "pyarrow", "torch", "xarray"} & {
        *loaded
    }
