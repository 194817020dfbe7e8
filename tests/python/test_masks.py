"""A masked element is never read as data, whatever carries the mask."""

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
REFUSAL = r"masked array.*not supported.*filled.*nanmean"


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
    "Masked": lambda mask: Masked(DATA, mask),
    "Masked quantity": lambda mask: Masked(DATA * units.m, mask),
    "Masked scalar": lambda mask: Masked(DATA, mask)[2],
    "CCDData": lambda mask: CCDData(DATA, mask=mask, unit="adu"),
    "NDDataArray": lambda mask: NDDataArray(DATA, mask=mask),
    "xarray of Masked": lambda mask: xr.DataArray(Masked(DATA, mask)),
    "Variable of Masked": lambda mask: xr.Variable("x", Masked(DATA, mask)),
    "list": lambda mask: [DATA, np.ma.array(DATA, mask=mask)],
    "tuples": lambda mask: ((np.ma.array(DATA, mask=mask),),),
    "deque": lambda mask: deque([np.ma.array(DATA, mask=mask)]),
    "list of elements": lambda mask: list(np.ma.array(DATA, mask=mask)),
    "__array__": lambda mask: Converts(np.ma.array(DATA, mask=mask)),
    "attribute": lambda mask: HasMask(DATA, mask),
    "flags": lambda mask: HasMask(DATA, mask * 4),
    "DLPack": lambda mask: ExportsWithMask(DATA, mask),
    "subclass": subclass_with,
    "Dask of Masked": lambda mask: late_in_a_dask_graph(lambda chunk: Masked(chunk, mask[2:])),
    "list with Dask": lambda mask: [da.from_array(DATA), HasMask(DATA, mask)],
}


@pytest.mark.parametrize("enter", ENTRANCES.values(), ids=ENTRANCES)
@pytest.mark.parametrize("carry", CARRIERS.values(), ids=CARRIERS)
def test_a_mask_is_refused_only_if_it_hides_something(carry, enter):
    with pytest.raises(redjit.UnsupportedError, match=REFUSAL):
        enter(carry(LAST))
    assert enter(carry(NONE)) == 1000


@pytest.mark.parametrize("enter", ENTRANCES.values(), ids=ENTRANCES)
@pytest.mark.parametrize(
    "x",
    [
        np.ma.array(DATA, mask=LAST),
        MaskedColumn(DATA, mask=LAST),
        Table([MaskedColumn(DATA, mask=LAST)]),
        NDData(DATA, mask=LAST),
        da.ma.masked_greater(da.from_array(DATA, chunks=2), 9),
        late_in_a_dask_graph(lambda chunk: np.ma.masked_greater(chunk, 9)),
    ],
    ids=lambda x: type(x).__name__,
)
def test_other_masked_inputs_are_refused(x, enter):
    with pytest.raises(redjit.UnsupportedError, match=REFUSAL):
        enter(x)


def test_dask_chunks_with_nothing_masked_are_read():
    assert redjit.sum(da.ma.masked_less(da.from_array(DATA, chunks=2), 0)) == 1003


@pytest.mark.parametrize("carry", [CARRIERS["Masked"], CARRIERS["CCDData"]])
def test_the_advice_works(carry):
    x = carry(LAST)
    assert redjit.nanmean(np.where(x.mask, np.nan, np.asarray(x))) == 1.5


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


def test_a_kernel_and_an_accumulator_look_at_every_argument():
    kernel, accumulator = redjit.compile(DATA, "sum"), redjit.Accumulator("sum")
    accumulator.update(DATA)
    for take in kernel, accumulator.update:
        with pytest.raises(redjit.UnsupportedError, match=REFUSAL):
            take(Masked(DATA, LAST))
    assert accumulator.result() == (1003,)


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
