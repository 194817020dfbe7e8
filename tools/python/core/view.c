/* redjit._core.view_memory. */
#include "view.h"

static bool read_entries(PyObject *tuple, npy_intp scale, npy_intp *entries) {
    for (Py_ssize_t a = 0; a < PyTuple_Size(tuple); a++) {
        const npy_intp entry = PyLong_AsSsize_t(PyTuple_GetItem(tuple, a));
        if (entry == -1 && PyErr_Occurred())
            return false;
        entries[a] = (npy_intp)((npy_uintp)entry * (npy_uintp)scale);
    }
    return true;
}

PyObject *view_at(PyObject *owner, void *address, PyArray_Descr *descr, PyObject *extents,
                  PyObject *steps) {
    const Py_ssize_t rank = PyTuple_Size(extents);
    if (rank > RJ_MAX_RANK)
        return PyErr_Format(PyExc_ValueError, "the rank is %zd, but the most is %d", rank,
                            RJ_MAX_RANK);
    if (rank != PyTuple_Size(steps))
        return PyErr_Format(PyExc_ValueError, "the strides %R do not suit shape %R", steps,
                            extents);
    npy_intp shape[RJ_MAX_RANK], strides[RJ_MAX_RANK];
    if (!read_entries(extents, 1, shape) || !read_entries(steps, PyDataType_ELSIZE(descr), strides))
        return NULL;
    Py_INCREF((PyObject *)descr);
    PyObject *array = PyArray_NewFromDescr(&PyArray_Type, descr, (int)rank, shape, strides, address,
                                           NPY_ARRAY_WRITEABLE, NULL);
    if (array && PyArray_SetBaseObject((PyArrayObject *)array, Py_NewRef(owner)) < 0)
        Py_CLEAR(array);
    return array;
}

static PyObject *view_memory(PyObject *Py_UNUSED(module), PyObject *values) {
    PyObject *owner, *extents, *steps;
    unsigned long long address;
    PyArray_Descr *descr;
    if (!PyArg_ParseTuple(values, "OKO!O!O!", &owner, &address, &PyArrayDescr_Type, &descr,
                          &PyTuple_Type, &extents, &PyTuple_Type, &steps))
        return NULL;
    return view_at(owner, (void *)(uintptr_t)address, descr, extents, steps);
}

bool view_functions_add(PyObject *module) {
    static PyMethodDef methods[] = {
        {"view_memory", view_memory, METH_VARARGS,
         "view_memory(owner, address, dtype, shape, strides, /)\n--\n\n"
         "An array on the memory of `owner`, which it keeps alive. The strides are in elements."},
        {0},
    };
    return PyModule_AddFunctions(module, methods) == 0;
}
