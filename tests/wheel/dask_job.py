"""What a user of the `dask` extra runs."""

import sys
from pathlib import Path

import dask
import dask.array as da
import numpy as np

import redjit.dask

if __name__ == "__main__":
    assert Path(redjit.__file__).is_relative_to(sys.prefix)
    x = np.random.default_rng(0).normal(1000, 1, (5000, 7)).astype(np.float32)
    lazy = redjit.dask.var_mean(da.from_array(x, chunks=(700, 4)), axis=0)
    var, mean = dask.compute(*lazy, scheduler="processes", num_workers=2)
    np.testing.assert_array_max_ulp(var, x.var(0, np.float64).astype(np.float32), 1)
    np.testing.assert_array_max_ulp(mean, x.mean(0, np.float64).astype(np.float32), 1)
    print(f"ran with Dask {dask.__version__}")
