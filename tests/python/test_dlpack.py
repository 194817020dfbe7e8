"""DLPack exports, built field by field as dlpack.h lays them out."""

import ctypes
from ctypes import POINTER, c_int32, c_int64, c_uint8, c_uint16, c_uint32, c_uint64, c_void_p

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import redjit

INT, FLOAT, BFLOAT, COMPLEX, BOOL = 0, 2, 4, 5, 6
CPU, CUDA, CUDA_HOST, ROCM_HOST, CUDA_MANAGED = 1, 2, 3, 11, 13
READ_ONLY = 1
X = np.arange(12, dtype="f4")

Deleter = ctypes.CFUNCTYPE(None, c_void_p)
new_capsule = ctypes.PYFUNCTYPE(ctypes.py_object, c_void_p, ctypes.c_char_p, c_void_p)(
    ("PyCapsule_New", ctypes.pythonapi)
)
needs_versions = pytest.mark.skipif(
    np.lib.NumpyVersion(np.__version__) < "2.1.0", reason="NumPy reads DLPack 1 from 2.1 on"
)


class Tensor(ctypes.Structure):
    _fields_ = (
        ("data", c_void_p),
        ("device", c_int32 * 2),
        ("ndim", c_int32),
        ("code", c_uint8),
        ("bits", c_uint8),
        ("lanes", c_uint16),
        ("shape", POINTER(c_int64)),
        ("strides", POINTER(c_int64)),
        ("byte_offset", c_uint64),
    )


class Managed(ctypes.Structure):
    _fields_ = (("tensor", Tensor), ("context", c_void_p), ("deleter", Deleter))


class Versioned(ctypes.Structure):
    _fields_ = (
        ("version", c_uint32 * 2),
        ("context", c_void_p),
        ("deleter", Deleter),
        ("flags", c_uint64),
        ("tensor", Tensor),
    )


class Export:
    def __init__(self, data=X, shape=(3, 4), strides=None, major=None, **fields):
        self.data, self.major, self.deletions = data, major, []
        self.deleter = Deleter(self.deletions.append)
        self.tensor = Tensor(data.ctypes.data, (CPU, 0), len(shape), FLOAT, 8 * data.itemsize, 1)
        self.tensor.shape = (c_int64 * len(shape))(*shape)
        if strides:
            self.tensor.strides = (c_int64 * len(strides))(*strides)
        for name, value in fields.items():
            setattr(self.tensor, name, value)

    def __dlpack_device__(self):
        return tuple(self.tensor.device)

    def __dlpack__(self, **_):
        if self.major is None:
            self.managed = Managed(self.tensor, None, self.deleter)
            return new_capsule(ctypes.addressof(self.managed), b"dltensor", None)
        self.managed = Versioned((self.major, 0), None, self.deleter, READ_ONLY, self.tensor)
        return new_capsule(ctypes.addressof(self.managed), b"dltensor_versioned", None)


@pytest.mark.parametrize("major", [None, pytest.param(1, marks=needs_versions)])
@pytest.mark.parametrize(
    ("fields", "meant"),
    [
        ({}, X.reshape(3, 4)),
        ({"strides": (1, 3)}, X.reshape(4, 3).T),
        ({"shape": (2, 4), "byte_offset": 16}, X[4:].reshape(2, 4)),
        ({"strides": (-4, -1), "byte_offset": 44}, X[::-1].reshape(3, 4)),
        ({"strides": (0, 1)}, np.tile(X[:4], (3, 1))),
        ({"shape": ()}, X[0]),
        ({"shape": (0, 4)}, X[:0].reshape(0, 4)),
        ({"code": INT}, X.view("i4").reshape(3, 4)),
        ({"data": X > 4, "code": BOOL}, (X > 4).reshape(3, 4)),
        ({"device": (CUDA_HOST, 0)}, X.reshape(3, 4)),
        ({"device": (ROCM_HOST, 0)}, X.reshape(3, 4)),
    ],
)
def test_an_export_is_read_and_then_released(fields, meant, major):
    export = Export(major=major, **fields)
    assert_array_equal(redjit.tile(export, 2), np.tile(meant, 2), strict=True)
    assert len(export.deletions) == 1


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"lanes": 4, "shape": (3,)}, "DLPack export"),
        ({"code": BFLOAT, "bits": 16}, "DLPack export"),
        ({"code": COMPLEX, "bits": 64, "shape": (6,)}, "complex64"),
        ({"device": (CUDA, 0)}, "device"),
        ({"device": (CUDA_MANAGED, 0)}, "device"),
        pytest.param({"major": 2}, "DLPack export", marks=needs_versions),
    ],
)
def test_exports_that_are_refused(fields, cause):
    with pytest.raises(redjit.UnsupportedError, match=cause):
        redjit.sum(Export(**fields))


def test_an_export_is_never_written():
    with pytest.raises(TypeError, match="out is a Export"):
        redjit.sum(X.reshape(1, 3, 4), 0, out=Export())
