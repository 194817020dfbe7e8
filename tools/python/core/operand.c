/* Describes an array as an rj_tensor, and copies one that a kernel cannot read in place. */
#include "operand.h"

#include "dtypes.h"
#include "foreign.h"

static bool adopt(PyObject *object, operand *input) {
    if (PyArray_CheckExact(object)) {
        input->array = (PyArrayObject *)Py_NewRef(object);
        input->is_tensor = false;
        return true;
    }
    PyObject *pair = foreign_call("adopt", object, NULL);
    if (!pair)
        return false;
    input->array = (PyArrayObject *)Py_NewRef(PyTuple_GET_ITEM(pair, 0));
    input->is_tensor = PyTuple_GET_ITEM(pair, 1) == Py_True;
    Py_DECREF(pair);
    return true;
}

/* False, with no exception, if some element is not aligned. A stride that is never taken may be
 * anything in NumPy, and becomes 0. */
static bool describe(operand *input) {
    PyArrayObject *array = input->array;
    rj_tensor *tensor = &input->tensor;
    const int rank = PyArray_NDIM(array);
    const int shift = __builtin_ctzll(rj_dtype_size(tensor->dtype));
    uintptr_t offsets = (uintptr_t)PyArray_DATA(array);

    tensor->size = sizeof *tensor;
    tensor->format = RJ_FORMAT_UNSET;
    tensor->values = NULL;
    tensor->shape.set = tensor->strides.set = true;
    tensor->shape.count = tensor->strides.count = rank;
    input->elements = 1;
    for (int a = 0; a < rank; a++) {
        const npy_intp extent = PyArray_DIM(array, a);
        const npy_intp stride = extent > 1 ? PyArray_STRIDE(array, a) : 0;
        tensor->shape.at[a] = extent;
        tensor->strides.at[a] = stride >> shift;
        input->elements *= extent;
        offsets |= (uintptr_t)stride;
    }
    return offsets % ((uintptr_t)1 << shift) == 0;
}

static bool replace_with_copy(operand *input) {
    PyArray_Descr *native = dtype_descr(input->tensor.dtype, input->is_tensor);
    PyObject *copy = native ? PyArray_FromArray(input->array, native, NPY_ARRAY_ENSURECOPY) : NULL;
    if (!copy)
        return false;
    Py_SETREF(input->array, (PyArrayObject *)copy);
    describe(input);
    return true;
}

bool operand_open(PyObject *object, operand *input) {
    if (!adopt(object, input))
        return false;
    if (dtype_require(PyArray_DESCR(input->array), "the input's dtype", &input->tensor.dtype) &&
        ((describe(input) && PyArray_ISNOTSWAPPED(input->array)) || replace_with_copy(input)))
        return true;
    operand_close(input);
    return false;
}

/* This may call a DLPack deleter, whose Python code could not run under a pending exception. */
void operand_close(operand *input) {
    PyObject *type, *value, *traceback;
    PyErr_Fetch(&type, &value, &traceback);
    Py_CLEAR(input->array);
    PyErr_Restore(type, value, traceback);
}
