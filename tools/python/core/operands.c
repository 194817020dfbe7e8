/* Takes a call's arrays in, checks them against each other, and describes each as an rj_tensor. */
#include "operands.h"

#include "dtypes.h"
#include "errors.h"
#include "foreign.h"
#include "layout.h"

#include <numpy/arrayscalars.h>

/* The fields of redjit._containers.Contents. */
enum { CONTENTS_ARRAY, CONTENTS_IS_TENSOR, CONTENTS_MASK, CONTENTS_MASKER };

const char *role_name(rj_tensor_role role) {
    static const char *const names[] = {[RJ_BY_POSITION] = "x",
                                        [RJ_MASK] = "where",
                                        [RJ_INVERSE_MASK] = "the mask",
                                        [RJ_WEIGHTS] = "weights"};
    return names[role];
}

/* A stride that is never taken may be anything in NumPy, and becomes 0. */
static void describe(PyArrayObject *array, rj_dtype dtype, rj_tensor_role role, rj_tensor *tensor) {
    const int rank = PyArray_NDIM(array);
    const int shift = __builtin_ctzll(rj_dtype_size(dtype));
    tensor->size = sizeof *tensor;
    tensor->dtype = dtype;
    tensor->format = RJ_FORMAT_UNSET;
    tensor->values = NULL;
    tensor->role = role;
    tensor->byte_swapped = shift && PyArray_ISBYTESWAPPED(array);
    tensor->reserved = 0;
    tensor->shape.set = tensor->strides.set = true;
    tensor->shape.count = tensor->strides.count = rank;

    uint64_t stride_bits = 0;
    for (int a = 0; a < rank; a++) {
        tensor->shape.at[a] = PyArray_DIM(array, a);
        tensor->strides.at[a] = tensor->shape.at[a] > 1 ? PyArray_STRIDE(array, a) : 0;
        stride_bits |= (uint64_t)tensor->strides.at[a];
    }
    tensor->strides_in_bytes = stride_bits % (UINT64_C(1) << shift) != 0;
    for (int a = 0; a < rank && !tensor->strides_in_bytes; a++)
        tensor->strides.at[a] >>= shift;
}

static const rj_tensor *append(PyArrayObject *array, rj_dtype dtype, rj_tensor_role role,
                               operands *inputs) {
    const int index = inputs->count++;
    inputs->arrays[index] = (PyArrayObject *)Py_NewRef(array);
    inputs->data[index] = PyArray_DATA(array);
    describe(array, dtype, role, &inputs->tensors[index]);
    return &inputs->tensors[index];
}

static bool add_data(PyArrayObject *array, operands *inputs) {
    PyArray_Descr *descr = PyArray_DESCR(array);
    rj_dtype dtype = RJ_I64;
    if (PyDataType_ISDATETIME(descr)
            ? !(inputs->time = PyArray_DescrNewByteorder(descr, NPY_NATIVE))
            : !dtype_require(descr, "the input's dtype", &dtype))
        return false;
    const rj_list *shape = &append(array, dtype, RJ_BY_POSITION, inputs)->shape;
    inputs->elements = 1;
    for (int a = 0; a < shape->count; a++)
        inputs->elements *= shape->at[a];
    return true;
}

static bool check_broadcast(const rj_tensor *operand, const rj_list *whole) {
    const rj_list *shape = &operand->shape;
    const int missing = whole->count - shape->count;
    bool fits = missing >= 0;
    for (int a = 0; fits && a < shape->count; a++)
        fits = shape->at[a] == 1 || shape->at[a] == whole->at[missing + a];
    if (fits)
        return true;
    PyObject *given = list_as_tuple(shape, 1), *needed = list_as_tuple(whole, 1);
    if (given && needed)
        fail(PyExc_ValueError, "%s has shape %R, which does not broadcast to the input's shape %R",
             role_name(operand->role), given, needed);
    Py_XDECREF(given);
    Py_XDECREF(needed);
    return false;
}

static bool read_operand_dtype(PyArray_Descr *descr, rj_tensor_role role, rj_dtype *dtype) {
    if (role == RJ_WEIGHTS)
        return dtype_require(descr, "the dtype of weights", dtype);
    *dtype = dtype_of(descr);
    if (*dtype == RJ_BF16) /* a tensor's is bare bits, whose name would say nothing */
        return fail(unsupported_error, "%s has dtype bfloat16, but must be bool", role_name(role));
    return *dtype == RJ_BOOL ||
           fail(unsupported_error, "%s has dtype %S, but must be bool", role_name(role), descr);
}

static PyArrayObject *array_of_operand(PyObject *object, rj_tensor_role role) {
    if (PyArray_CheckExact(object))
        return (PyArrayObject *)Py_NewRef(object);
    return (PyArrayObject *)foreign_call(role == RJ_WEIGHTS ? "adopt_weights" : "adopt_where",
                                         object, NULL);
}

static bool add_operand(PyObject *object, rj_tensor_role role, operands *inputs) {
    if (!object || object == Py_None)
        return true;
    PyArrayObject *array = array_of_operand(object, role);
    rj_dtype dtype;
    const bool ok = array && read_operand_dtype(PyArray_DESCR(array), role, &dtype) &&
                    check_broadcast(append(array, dtype, role, inputs), &inputs->tensors[0].shape);
    release_aside((PyObject *)array);
    return ok;
}

static bool add_where_and_weights(PyObject *where, PyObject *weights, operands *inputs) {
    const bool has_where = where && where != Py_True && where != PyArrayScalar_True;
    return (!has_where || add_operand(where, RJ_MASK, inputs)) &&
           (!weights || add_operand(weights, RJ_WEIGHTS, inputs));
}

static bool add_foreign(PyObject *data, PyObject *where, PyObject *weights, operands *inputs) {
    PyObject *contents = foreign_call("adopt", data, NULL);
    if (!contents)
        return false;
    inputs->is_tensor = PyTuple_GET_ITEM(contents, CONTENTS_IS_TENSOR) == Py_True;
    if (PyTuple_GET_ITEM(contents, CONTENTS_MASKER) != Py_None)
        inputs->masked = Py_NewRef(contents);
    const bool ok = add_data((PyArrayObject *)PyTuple_GET_ITEM(contents, CONTENTS_ARRAY), inputs) &&
                    add_where_and_weights(where, weights, inputs) &&
                    add_operand(PyTuple_GET_ITEM(contents, CONTENTS_MASK), RJ_INVERSE_MASK, inputs);
    release_aside(contents);
    return ok;
}

bool operands_open(PyObject *data, PyObject *where, PyObject *weights, operands *inputs) {
    inputs->count = 0;
    inputs->is_tensor = false;
    inputs->time = NULL;
    inputs->masked = NULL;
    const bool ok = PyArray_CheckExact(data) ? add_data((PyArrayObject *)data, inputs) &&
                                                   add_where_and_weights(where, weights, inputs)
                                             : add_foreign(data, where, weights, inputs);
    if (!ok)
        operands_close(inputs);
    return ok;
}

void operands_close(operands *inputs) {
    while (inputs->count > 0)
        release_aside((PyObject *)inputs->arrays[--inputs->count]);
    Py_XDECREF(inputs->time);
    release_aside(inputs->masked);
}
