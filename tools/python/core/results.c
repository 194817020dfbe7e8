/* Allocates results, and turns them into arrays, scalars or tensors. */
#include "results.h"

#include "dtypes.h"
#include "foreign.h"

/* A result of a page or more is aligned to a cache line. That takes a second array object, which
 * costs less than so many stores that straddle lines. */
enum { CACHE_LINE = 64, ALIGNED_FROM = 4096 };

/* The memory is NumPy's, so that it is reused, traced and given huge pages like NumPy's own. */
static PyObject *allocate_aligned(PyArray_Descr *descr, int rank, const npy_intp *shape,
                                  const npy_intp *strides, npy_intp bytes) {
    const npy_intp padded = (npy_intp)((npy_uintp)bytes + CACHE_LINE);
    PyObject *base = PyArray_SimpleNew(1, &padded, NPY_UINT8);
    if (!base) {
        Py_DECREF((PyObject *)descr);
        return NULL;
    }
    char *data = PyArray_DATA((PyArrayObject *)base);
    data += -(uintptr_t)data % CACHE_LINE;
    PyObject *array = PyArray_NewFromDescr(&PyArray_Type, descr, rank, shape, strides, data,
                                           NPY_ARRAY_WRITEABLE, NULL);
    if (!array)
        Py_DECREF(base);
    else if (PyArray_SetBaseObject((PyArrayObject *)array, base) < 0)
        Py_CLEAR(array);
    return array;
}

PyArrayObject *result_allocate(const result_layout *layout, int index, PyArray_Descr *time,
                               bool for_tensor) {
    PyArray_Descr *descr = time ? (PyArray_Descr *)Py_NewRef((PyObject *)time)
                                : dtype_descr(layout->dtypes[index], for_tensor);
    if (!descr)
        return NULL;
    const int rank = layout->shape.count;
    const npy_intp item = (npy_intp)rj_dtype_size(layout->dtypes[index]);
    npy_intp shape[RJ_MAX_RANK], strides[RJ_MAX_RANK];
    for (int a = 0; a < rank; a++) {
        shape[a] = layout->shape.at[a];
        strides[a] = layout->strides.at[a] * item;
    }
    const npy_intp bytes = layout->elements * item;
    if (bytes >= ALIGNED_FROM)
        return (PyArrayObject *)allocate_aligned(descr, rank, shape, strides, bytes);
    return (PyArrayObject *)PyArray_NewFromDescr(&PyArray_Type, descr, rank, shape,
                                                 bytes ? strides : NULL, NULL, 0, NULL);
}

PyObject *result_present(PyArrayObject *array, bool as_tensor, bool as_scalar) {
    if (as_tensor)
        return foreign_call("as_tensor", (PyObject *)array, NULL);
    Py_INCREF((PyObject *)array);
    return as_scalar ? PyArray_Return(array) : (PyObject *)array;
}
