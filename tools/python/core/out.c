/* Checks `out`, and decides whether a kernel may write straight into it. */
#include "out.h"

#include "dtypes.h"
#include "errors.h"
#include "foreign.h"
#include "shape/base/list.h"
#include "times.h"

static Py_ssize_t item_count(PyObject *out) {
    return PyTuple_Check(out) ? PyTuple_Size(out) : 1;
}

PyObject *out_item(PyObject *out, int index) {
    return PyTuple_Check(out) ? PyTuple_GetItem(out, index) : out;
}

PyArrayObject *out_view(PyObject *item) {
    return (PyArrayObject *)(PyArray_CheckExact(item) ? Py_NewRef(item)
                                                      : foreign_call("view_of_out", item, NULL));
}

static rj_dtype item_dtype(PyObject *item) {
    PyArrayObject *array = out_view(item);
    if (!array) {
        PyErr_Clear(); /* out_check says why */
        return RJ_DTYPE_UNSET;
    }
    const rj_dtype dtype = dtype_of(PyArray_DESCR(array));
    Py_DECREF((PyObject *)array);
    return dtype;
}

rj_dtype out_float_dtype(PyObject *out) {
    const rj_dtype dtype = item_count(out) ? item_dtype(out_item(out, 0)) : RJ_DTYPE_UNSET;
    for (int i = 1; i < item_count(out); i++)
        if (item_dtype(out_item(out, i)) != dtype)
            return RJ_DTYPE_UNSET;
    return dtype_is_float(dtype) ? dtype : RJ_DTYPE_UNSET;
}

static bool check_shape(PyArrayObject *array, const rj_list *shape) {
    bool same = PyArray_NDIM(array) == shape->count;
    for (int a = 0; same && a < shape->count; a++)
        same = PyArray_DIM(array, a) == shape->at[a];
    if (same)
        return true;
    PyObject *given = PyArray_IntTupleFromIntp(PyArray_NDIM(array), PyArray_DIMS(array));
    PyObject *needed = list_as_tuple(shape, 1);
    if (given && needed)
        fail(PyExc_ValueError, "out has shape %R, but the result has shape %R", given, needed);
    Py_XDECREF(given);
    Py_XDECREF(needed);
    return false;
}

bool out_check_view(PyArrayObject *view, const rj_list *shape, rj_dtype *dtype) {
    return check_shape(view, shape) && PyArray_FailUnlessWriteable(view, "out") == 0 &&
           (!dtype || dtype_require(PyArray_DESCR(view), "out's dtype", dtype));
}

static bool check_item(PyObject *item, rj_stat stat, const rj_list *shape, bool is_time) {
    PyArrayObject *array = out_view(item);
    if (!array)
        return false;
    rj_dtype dtype;
    bool ok = out_check_view(array, shape, is_time && PyArray_ISDATETIME(array) ? NULL : &dtype);
    if (ok && (stat == RJ_ARGMIN || stat == RJ_ARGMAX) &&
        !PyArray_CanCastSafely(PyArray_TYPE(array), NPY_INTP))
        ok = fail(PyExc_TypeError, "out's dtype is %S, which is no type for an index",
                  PyArray_DESCR(array));
    Py_DECREF((PyObject *)array);
    return ok;
}

bool out_check(PyObject *out, const rj_op *op, const result_layout *layout, bool of_times) {
    if (item_count(out) != layout->count)
        return fail(PyExc_ValueError, "out needs one array for each result, so %d, but has %zd",
                    layout->count, item_count(out));
    for (int i = 0; i < layout->count; i++)
        if (!check_item(out_item(out, i), op->stats.at[i], &layout->shape,
                        of_times && times_in_result(op, i)))
            return false;
    return true;
}

typedef struct {
    uintptr_t start, end;
} span;

static span span_of(PyArrayObject *array) {
    const uintptr_t data = (uintptr_t)PyArray_DATA(array);
    span bytes = {data, data + (uintptr_t)PyArray_ITEMSIZE(array)};
    for (int a = 0; a < PyArray_NDIM(array); a++) {
        const npy_intp reach = (PyArray_DIM(array, a) - 1) * PyArray_STRIDE(array, a);
        *(reach < 0 ? &bytes.start : &bytes.end) += (uintptr_t)reach;
    }
    return bytes;
}

static bool may_overlap(PyArrayObject *a, PyArrayObject *b) {
    const span first = span_of(a), second = span_of(b);
    return first.start < second.end && second.start < first.end;
}

static bool starts_natively(PyArrayObject *array) {
    return !PyArray_ISBYTESWAPPED(array) &&
           (uintptr_t)PyArray_DATA(array) % (uintptr_t)PyArray_ITEMSIZE(array) == 0;
}

bool out_is_direct(PyObject *out, int index, const result_layout *layout, PyArray_Descr *time,
                   const operands *inputs) {
    PyArrayObject *array = (PyArrayObject *)out_item(out, index);
    if (!PyArray_Check((PyObject *)array))
        return false;
    PyArray_Descr *descr = PyArray_DESCR(array);
    if (time ? !PyArray_EquivTypes(descr, time) : dtype_of(descr) != layout->dtypes[index])
        return false;
    const npy_intp item = PyArray_ITEMSIZE(array);
    if (!starts_natively(array))
        return false;
    for (int a = 0; a < layout->shape.count; a++)
        if (layout->shape.at[a] > 1 && PyArray_STRIDE(array, a) != layout->strides.at[a] * item)
            return false;
    for (int i = 0; i < index; i++)
        if (PyArray_Check(out_item(out, i)) &&
            may_overlap(array, (PyArrayObject *)out_item(out, i)))
            return false;
    for (int i = 0; i < inputs->count; i++)
        if (may_overlap(array, inputs->arrays[i]))
            return false;
    return true;
}

/* Whether each stride steps over all that the smaller ones reach, so that no two elements meet. */
static bool strides_nest(const rj_list *shape, const rj_list *strides) {
    for (int a = 0; a < shape->count; a++) {
        int64_t reach = 0;
        for (int b = 0; b < shape->count; b++)
            if (b != a && llabs(strides->at[b]) <= llabs(strides->at[a]))
                reach += (shape->at[b] - 1) * llabs(strides->at[b]);
        if (shape->at[a] > 1 && llabs(strides->at[a]) <= reach)
            return false;
    }
    return true;
}

static bool is_in_place(PyArrayObject *view, const rj_list *strides, const operands *inputs) {
    const rj_tensor *data = &inputs->tensors[0];
    return PyArray_DATA(view) == inputs->data[0] && !data->strides_in_bytes &&
           PyArray_ITEMSIZE(view) == PyArray_ITEMSIZE(inputs->arrays[0]) &&
           rj_lists_equal(strides, &data->strides);
}

bool out_takes_normalization(PyArrayObject *view, const operands *inputs, rj_list *strides) {
    if (!inputs->elements || !starts_natively(view) || !strides_in_elements(view, strides) ||
        !strides_nest(&inputs->tensors[0].shape, strides))
        return false;
    for (int i = is_in_place(view, strides, inputs); i < inputs->count; i++)
        if (may_overlap(view, inputs->arrays[i]))
            return false;
    return true;
}

bool out_store(PyObject *item, PyArrayObject *result) {
    const bool is_bare_bits = PyArray_TYPE(result) == NPY_VOID;
    if (PyArray_Check(item) && !is_bare_bits)
        return PyArray_CopyInto((PyArrayObject *)item, result) == 0;
    PyObject *none = foreign_call("store", item, (PyObject *)result);
    Py_XDECREF(none);
    return none != NULL;
}
