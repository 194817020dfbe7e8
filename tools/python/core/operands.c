/* Takes a call's arrays in, checks them against each other, and describes each as an rj_tensor. */
#include "operands.h"

#include "dtypes.h"
#include "errors.h"
#include "foreign.h"
#include "layout.h"
#include "plain_tensor.h"

#include <numpy/arrayscalars.h>

/* The fields of redjit._containers.Contents. */
enum { CONTENTS_ARRAY, CONTENTS_IS_TENSOR, CONTENTS_MASK, CONTENTS_MASKER };

/* An operand beside the data. */
typedef struct {
    rj_tensor_role role;
    const char *name;
    const char *adopter;    /* the function of redjit._foreign that makes an array of it */
    const char *dtype_name; /* what an error calls its type; NULL: it must be bool */
} side;

static const side WHERE = {RJ_MASK, "where", "adopt_where", NULL};
static const side MASK = {RJ_INVERSE_MASK, "the mask", "adopt_where", NULL};
static const side WEIGHTS = {RJ_WEIGHTS, "weights", "adopt_weights", "the dtype of weights"};
static const side WEIGHT = {RJ_WEIGHTS, "weight", "adopt_weight", "the dtype of weight"};
static const side BIAS = {RJ_BIAS, "bias", "adopt_bias", "the dtype of bias"};

const char *role_name(rj_tensor_role role) {
    static const side *const sides[] = {
        [RJ_MASK] = &WHERE, [RJ_INVERSE_MASK] = &MASK, [RJ_WEIGHTS] = &WEIGHTS, [RJ_BIAS] = &BIAS};
    return role == RJ_BY_POSITION ? "x" : sides[role]->name;
}

/* A stride that is never taken may be anything in NumPy, and becomes 0. */
bool strides_in_elements(PyArrayObject *array, rj_list *strides) {
    const int rank = PyArray_NDIM(array);
    const int shift = __builtin_ctzll((uint64_t)PyArray_ITEMSIZE(array));
    strides->set = true;
    strides->count = rank;
    uint64_t stride_bits = 0;
    for (int a = 0; a < rank; a++) {
        strides->at[a] = PyArray_DIM(array, a) > 1 ? PyArray_STRIDE(array, a) : 0;
        stride_bits |= (uint64_t)strides->at[a];
    }
    if (stride_bits % (UINT64_C(1) << shift) != 0)
        return false;
    for (int a = 0; a < rank; a++)
        strides->at[a] >>= shift;
    return true;
}

static void describe(PyArrayObject *array, rj_dtype dtype, rj_tensor_role role, rj_tensor *tensor) {
    tensor->size = sizeof *tensor;
    tensor->dtype = dtype;
    tensor->format = RJ_FORMAT_UNSET;
    tensor->values = NULL;
    tensor->role = role;
    tensor->byte_swapped = PyArray_ISBYTESWAPPED(array) && PyArray_ITEMSIZE(array) > 1;
    tensor->reserved = 0;
    tensor->strides_in_bytes = !strides_in_elements(array, &tensor->strides);
    tensor->shape.set = true;
    tensor->shape.count = PyArray_NDIM(array);
    for (int a = 0; a < tensor->shape.count; a++)
        tensor->shape.at[a] = PyArray_DIM(array, a);
}

static const rj_tensor *append(PyArrayObject *array, rj_dtype dtype, rj_tensor_role role,
                               operands *inputs) {
    const int index = inputs->count++;
    inputs->arrays[index] = (PyArrayObject *)Py_NewRef((PyObject *)array);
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

static bool check_broadcast(const char *name, const rj_list *shape, const rj_list *whole) {
    const int missing = whole->count - shape->count;
    bool fits = missing >= 0;
    for (int a = 0; fits && a < shape->count; a++)
        fits = shape->at[a] == 1 || shape->at[a] == whole->at[missing + a];
    if (fits)
        return true;
    PyObject *given = list_as_tuple(shape, 1), *needed = list_as_tuple(whole, 1);
    if (given && needed)
        fail(PyExc_ValueError, "%s has shape %R, which does not broadcast to the input's shape %R",
             name, given, needed);
    Py_XDECREF(given);
    Py_XDECREF(needed);
    return false;
}

static bool read_operand_dtype(PyArray_Descr *descr, const side *kind, rj_dtype *dtype) {
    if (kind->dtype_name)
        return dtype_require(descr, kind->dtype_name, dtype);
    *dtype = dtype_of(descr);
    if (*dtype == RJ_BF16) /* a tensor's is bare bits, whose name would say nothing */
        return fail(unsupported_error, "%s has dtype bfloat16, but must be bool", kind->name);
    return *dtype == RJ_BOOL ||
           fail(unsupported_error, "%s has dtype %S, but must be bool", kind->name, descr);
}

static PyArrayObject *array_of_operand(PyObject *object, const side *kind) {
    if (PyArray_CheckExact(object))
        return (PyArrayObject *)Py_NewRef(object);
    PyArrayObject *view = plain_tensor_view(object);
    return view ? view : (PyArrayObject *)foreign_call(kind->adopter, object, NULL);
}

static bool add_operand(PyObject *object, const side *kind, operands *inputs) {
    if (!object || object == Py_None)
        return true;
    PyArrayObject *array = array_of_operand(object, kind);
    rj_dtype dtype;
    const bool ok = array && read_operand_dtype(PyArray_DESCR(array), kind, &dtype) &&
                    check_broadcast(kind->name, &append(array, dtype, kind->role, inputs)->shape,
                                    &inputs->tensors[0].shape);
    release_aside((PyObject *)array);
    return ok;
}

static bool add_where_and_weights(PyObject *where, PyObject *weights, operands *inputs) {
    const bool has_where = where && where != Py_True && where != PyArrayScalar_True;
    return (!has_where || add_operand(where, &WHERE, inputs)) &&
           (!weights || add_operand(weights, &WEIGHTS, inputs));
}

static bool add_foreign(PyObject *data, PyObject *where, PyObject *weights, operands *inputs) {
    PyArrayObject *view = plain_tensor_view(data);
    if (view) {
        inputs->is_tensor = inputs->is_plain_tensor = true;
        const bool ok = add_data(view, inputs) && add_where_and_weights(where, weights, inputs);
        release_aside((PyObject *)view);
        return ok;
    }
    PyObject *contents = foreign_call("adopt", data, NULL);
    if (!contents)
        return false;
    inputs->is_tensor = PyTuple_GetItem(contents, CONTENTS_IS_TENSOR) == Py_True;
    if (PyTuple_GetItem(contents, CONTENTS_MASKER) != Py_None)
        inputs->masked = Py_NewRef(contents);
    const bool ok = (!inputs->is_tensor || plain_tensors_meet()) &&
                    add_data((PyArrayObject *)PyTuple_GetItem(contents, CONTENTS_ARRAY), inputs) &&
                    add_where_and_weights(where, weights, inputs) &&
                    add_operand(PyTuple_GetItem(contents, CONTENTS_MASK), &MASK, inputs);
    release_aside(contents);
    return ok;
}

bool operands_open(PyObject *data, PyObject *where, PyObject *weights, operands *inputs) {
    inputs->count = 0;
    inputs->is_tensor = inputs->is_plain_tensor = false;
    inputs->time = NULL;
    inputs->masked = NULL;
    const bool ok = PyArray_CheckExact(data) ? add_data((PyArrayObject *)data, inputs) &&
                                                   add_where_and_weights(where, weights, inputs)
                                             : add_foreign(data, where, weights, inputs);
    if (!ok)
        operands_close(inputs);
    return ok;
}

bool operands_add_weight_and_bias(PyObject *weight, PyObject *bias, operands *inputs) {
    return add_operand(weight, &WEIGHT, inputs) && add_operand(bias, &BIAS, inputs);
}

void operands_close(operands *inputs) {
    while (inputs->count > 0)
        release_aside((PyObject *)inputs->arrays[--inputs->count]);
    Py_XDECREF((PyObject *)inputs->time);
    release_aside(inputs->masked);
}
