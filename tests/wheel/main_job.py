"""What a user runs. The arguments are the modules to import and use, in order."""

import importlib
import multiprocessing
import pickle
import sys
from pathlib import Path

import numpy as np

IMAGES = np.random.default_rng(0).normal(1000, 1, (16, 8, 96, 96)).astype(np.float32)


def use_redjit(redjit, axes):
    assert Path(redjit.__file__).is_relative_to(sys.prefix)
    redjit.set_num_threads(2)
    var, mean = redjit.var_mean(IMAGES, axis=axes)
    np.testing.assert_array_max_ulp(var, IMAGES.var(axes, np.float64).astype(np.float32), 1)
    np.testing.assert_array_max_ulp(mean, IMAGES.mean(axes, np.float64).astype(np.float32), 1)

    accumulator = redjit.Accumulator("max", axes)
    for batch in np.array_split(IMAGES, 3, axes[0]):
        accumulator.update(batch)
        accumulator = pickle.loads(pickle.dumps(accumulator))
    np.testing.assert_array_equal(accumulator.result()[0], IMAGES.max(axes))


def use_torch(torch, axes):
    got = torch.from_numpy(IMAGES).amax(axes)
    np.testing.assert_array_equal(got.numpy(), IMAGES.max(axes))


def use_jax(jax, axes):
    np.testing.assert_array_equal(jax.jit(lambda x: x.max(axes))(IMAGES), IMAGES.max(axes))


def use_numba(numba, axes):
    assert numba.njit(lambda x: x.max())(IMAGES) == IMAGES.max()


USES = {"redjit": use_redjit, "torch": use_torch, "jax": use_jax, "numba": use_numba}


def use_all(names, axes):
    for name in names:
        USES[name](importlib.import_module(name), axes)


# New axes make each module compile again: once all are loaded, and then in a forked child.
use_all(sys.argv[1:], (0, 2, 3))
use_all(sys.argv[1:], (0, 1))
child = multiprocessing.get_context("fork").Process(
    target=use_all, args=(["redjit"], (1, 3)), daemon=True
)
child.start()
child.join(60)
assert child.exitcode == 0
print(f"ran with NumPy {np.__version__}")
