/* The type redjit._core.State, with a method for each function of an accumulator. */
#include "state.h"

#include "attributes.h"
#include "errors.h"
#include "request.h"
#include "results.h"
#include "run.h"

typedef struct {
    PyObject ob_base;
    rj_accumulator *accumulator;
} state_object;

static rj_accumulator *accumulator_of(PyObject *self) {
    return ((state_object *)self)->accumulator;
}

/* Takes the accumulator over. */
static PyObject *wrap(rj_accumulator *accumulator) {
    state_object *self = PyObject_New(state_object, &state_type);
    if (self)
        self->accumulator = accumulator;
    else
        rj_accumulator_destroy(accumulator);
    return (PyObject *)self;
}

static void destroy(PyObject *self) {
    rj_accumulator_destroy(accumulator_of(self));
    PyObject_Free(self);
}

static bool forget_reduced_extents(const rj_op *op, rj_tensor *whole) {
    rj_list reduced;
    if (!request_reduced_axes(op, whole, &reduced))
        return false;
    for (int i = 0; i < reduced.count; i++)
        whole->shape.at[reduced.at[i]] = RJ_UNKNOWN;
    return true;
}

static bool describe_like(const rj_op *op, PyObject *like, rj_tensor *whole) {
    if (Py_IS_TYPE(like, &state_type)) {
        *whole = RJ_TENSOR();
        return succeeded(rj_accumulator_input(accumulator_of(like), 0, whole));
    }
    operand batch = {0};
    if (!operand_open(like, &batch))
        return false;
    operand_close(&batch);
    *whole = RJ_TENSOR(.dtype = batch.tensor.dtype, .shape = batch.tensor.shape);
    return forget_reduced_extents(op, whole);
}

static bool impose_shape(PyObject *shape, rj_tensor *whole) {
    rj_list stated = {0};
    if (!attributes_read_list(shape, ARG_SHAPE, &stated))
        return false;
    if (stated.set && stated.count != whole->shape.count)
        return fail(PyExc_ValueError, "shape is %R, but the batch has rank %d", shape,
                    whole->shape.count);
    for (int a = 0; a < stated.count; a++)
        if (stated.at[a] != RJ_UNKNOWN)
            whole->shape.at[a] = stated.at[a];
    return true;
}

static PyObject *create(PyObject *Py_UNUSED(type), PyObject *values) {
    const char *text;
    PyObject *like, *shape;
    rj_op op = RJ_OP(.kind = RJ_REDUCE);
    rj_tensor whole;
    if (!PyArg_ParseTuple(values, "sOO", &text, &like, &shape) ||
        !succeeded(rj_op_parse(text, &op)) || !describe_like(&op, like, &whole) ||
        !impose_shape(shape, &whole))
        return NULL;
    rj_accumulator *made;
    PyThreadState *thread = PyEval_SaveThread();
    const rj_status status = rj_accumulator_create(memo_context(), &op, &whole, 1, NULL, &made);
    PyEval_RestoreThread(thread);
    return succeeded(status) ? wrap(made) : NULL;
}

static PyObject *load(PyObject *Py_UNUSED(type), PyObject *bytes) {
    char *data;
    Py_ssize_t size;
    if (PyBytes_AsStringAndSize(bytes, &data, &size) < 0)
        return NULL;
    rj_accumulator *made;
    PyThreadState *thread = PyEval_SaveThread();
    const rj_status status = rj_accumulator_load(memo_context(), data, (size_t)size, NULL, &made);
    PyEval_RestoreThread(thread);
    return succeeded(status) ? wrap(made) : NULL;
}

static PyObject *save(PyObject *self, PyObject *Py_UNUSED(nothing)) {
    void *data;
    size_t size;
    PyThreadState *thread = PyEval_SaveThread();
    const rj_status status = rj_accumulator_save(accumulator_of(self), &data, &size);
    PyEval_RestoreThread(thread);
    if (!succeeded(status))
        return NULL;
    PyObject *bytes = PyBytes_FromStringAndSize(data, (Py_ssize_t)size);
    rj_free(data);
    return bytes;
}

static PyObject *update(PyObject *self, PyObject *values) {
    PyObject *array, *start;
    int threads = 0;
    rj_list offset = {0};
    operand batch = {0};
    if (!PyArg_ParseTuple(values, "OO|i", &array, &start, &threads) ||
        !attributes_read_list(start, ARG_OFFSET, &offset) || !operand_open(array, &batch))
        return NULL;
    const void *data = PyArray_DATA(batch.array);
    const rj_run_options options = RJ_RUN_OPTIONS(.threads = threads ? threads : thread_limit);
    PyThreadState *thread = PyEval_SaveThread();
    const rj_status status =
        rj_accumulator_update(accumulator_of(self), &batch.tensor, &data, 1, &offset, &options);
    PyEval_RestoreThread(thread);
    const bool ok = succeeded(status);
    operand_close(&batch);
    return ok ? Py_NewRef(Py_None) : NULL;
}

static PyObject *merge(PyObject *self, PyObject *values) {
    PyObject *other;
    if (!PyArg_ParseTuple(values, "O!", &state_type, &other))
        return NULL;
    PyThreadState *thread = PyEval_SaveThread();
    const rj_status status = rj_accumulator_merge(accumulator_of(self), accumulator_of(other));
    PyEval_RestoreThread(thread);
    return succeeded(status) ? Py_NewRef(Py_None) : NULL;
}

static bool fill(PyObject *self, PyArrayObject **results, int count) {
    void *outputs[RJ_MAX_OUTPUTS];
    for (int i = 0; i < count; i++)
        outputs[i] = PyArray_DATA(results[i]);
    PyThreadState *thread = PyEval_SaveThread();
    const rj_status status = rj_accumulator_read(accumulator_of(self), outputs, (size_t)count);
    PyEval_RestoreThread(thread);
    return succeeded(status);
}

static PyObject *read_results(PyObject *self, PyObject *as_tensors_flag) {
    const bool as_tensors = as_tensors_flag == Py_True;
    rj_inference inference = RJ_INFERENCE();
    if (!succeeded(rj_accumulator_infer(accumulator_of(self), &inference)))
        return NULL;
    result_layout layout;
    layout_in_c_order(&inference, &layout);
    PyArrayObject *results[RJ_MAX_OUTPUTS];
    int ready = 0;
    while (ready < layout.count && (results[ready] = result_allocate(&layout, ready, as_tensors)))
        ready++;

    PyObject *tuple =
        ready == layout.count && fill(self, results, ready) ? PyTuple_New(ready) : NULL;
    for (int i = 0; i < ready; i++) {
        PyObject *item = tuple ? result_present(results[i], as_tensors, true) : NULL;
        if (item)
            PyTuple_SET_ITEM(tuple, i, item);
        else
            Py_CLEAR(tuple);
        Py_DECREF(results[i]);
    }
    return tuple;
}

static PyObject *get_count(PyObject *self, void *Py_UNUSED(closure)) {
    return PyLong_FromLongLong(rj_accumulator_count(accumulator_of(self)));
}

static PyObject *get_request(PyObject *self, void *Py_UNUSED(closure)) {
    rj_op op = RJ_OP();
    return succeeded(rj_accumulator_op(accumulator_of(self), &op)) ? request_as_text(&op) : NULL;
}

static PyMethodDef methods[] = {
    {"create", create, METH_VARARGS | METH_STATIC,
     "create(request, like, shape, /)\n--\n\n"
     "An empty state. What `shape` leaves as None comes from `like`, a batch or a state."},
    {"load", load, METH_O | METH_STATIC, "load(data, /)\n--\n\nThe state that was saved."},
    {"save", save, METH_NOARGS, "save($self, /)\n--\n\nThe state as bytes."},
    {"update", update, METH_VARARGS,
     "update($self, batch, offset, threads=0, /)\n--\n\nAdds a batch; 0 threads: the usual limit."},
    {"merge", merge, METH_VARARGS, "merge($self, other, /)\n--\n\nAdds another state."},
    {"read", read_results, METH_O, "read($self, as_tensors, /)\n--\n\nThe results so far."},
    {0},
};

static PyGetSetDef properties[] = {
    {"count", get_count, NULL, "The elements that each result has seen.", NULL},
    {"request", get_request, NULL, "The op as text.", NULL},
    {0},
};

PyTypeObject state_type = {
    .ob_base = {PyObject_HEAD_INIT(NULL) 0},
    .tp_name = "redjit._core.State",
    .tp_doc = "A reduction's partial results. One thread at a time may use it.",
    .tp_basicsize = sizeof(state_object),
    .tp_flags = Py_TPFLAGS_DEFAULT,
    .tp_dealloc = destroy,
    .tp_methods = methods,
    .tp_getset = properties,
};
