/* The type redjit._core.State, with a method for each function of an accumulator. */
#include "state.h"

#include "attributes.h"
#include "errors.h"
#include "initial.h"
#include "request.h"
#include "results.h"
#include "run.h"
#include "times.h"
#include "types.h"

static PyTypeObject *state_type;

typedef struct {
    PyObject ob_base;
    rj_accumulator *accumulator;
} state_object;

static rj_accumulator *accumulator_of(PyObject *self) {
    return ((state_object *)self)->accumulator;
}

/* Takes the accumulator over. */
static PyObject *wrap(rj_accumulator *accumulator) {
    state_object *self = PyObject_New(state_object, state_type);
    if (self)
        self->accumulator = accumulator;
    else
        rj_accumulator_destroy(accumulator);
    return (PyObject *)self;
}

static void destroy(PyObject *self) {
    rj_accumulator_destroy(accumulator_of(self));
    instance_free(self);
}

static bool read_op(PyObject *self, rj_op *op) {
    *op = RJ_OP();
    return succeeded(rj_accumulator_op(accumulator_of(self), op));
}

/* The whole array, and then a scalar of the type of its weights, if it has any. */
typedef struct {
    int count;
    rj_tensor tensors[2];
} stream;

static bool describe_like_state(PyObject *like, rj_op *op, stream *whole) {
    rj_op other;
    *whole = (stream){1, {RJ_TENSOR(), RJ_TENSOR()}};
    if (!read_op(like, &other) ||
        !succeeded(rj_accumulator_input(accumulator_of(like), 0, &whole->tensors[0])))
        return false;
    memcpy(op->time_type, other.time_type, sizeof op->time_type);
    if (rj_accumulator_input(accumulator_of(like), 1, &whole->tensors[1]) == RJ_OK)
        whole->count = 2;
    return true;
}

static bool describe_like_batch(PyObject *like, PyObject *weights, rj_op *op, stream *whole) {
    operands batch = {0};
    if (!operands_open(like, NULL, weights, &batch))
        return false;
    const int index = operands_find(&batch, RJ_WEIGHTS);
    *whole = (stream){index ? 2 : 1,
                      {RJ_TENSOR(.dtype = batch.tensors[0].dtype, .shape = batch.tensors[0].shape),
                       RJ_TENSOR(.dtype = batch.tensors[index].dtype, .role = RJ_WEIGHTS)}};
    rj_inference result;
    const bool ok = times_name(batch.time, op->time_type) &&
                    request_infer(op, whole->tensors, whole->count, &result);
    operands_close(&batch);
    for (int i = 0; ok && i < result.reduced_axes.count; i++)
        whole->tensors[0].shape.at[result.reduced_axes.at[i]] = RJ_UNKNOWN;
    return ok;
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
    PyObject *like, *shape, *weights, *initial;
    rj_op op = RJ_OP(.kind = RJ_REDUCE);
    stream whole;
    if (!PyArg_ParseTuple(values, "sOOOO", &text, &like, &shape, &weights, &initial) ||
        !succeeded(rj_op_parse(text, &op)))
        return NULL;
    const bool is_described = Py_IS_TYPE(like, state_type)
                                  ? describe_like_state(like, &op, &whole)
                                  : describe_like_batch(like, weights, &op, &whole);
    if (!is_described || !impose_shape(shape, &whole.tensors[0]) ||
        (initial != Py_None && !initial_read(initial, whole.tensors, whole.count, &op)))
        return NULL;
    rj_accumulator *made;
    PyThreadState *thread = PyEval_SaveThread();
    const rj_status status =
        rj_accumulator_create(memo_context(), &op, whole.tensors, (size_t)whole.count, NULL, &made);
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

/* To the library all times are i64, so it could not tell one unit from another. */
static bool check_times(PyObject *self, const operands *batch) {
    rj_op op;
    char given[RJ_TIME_TYPE_SIZE];
    if (!read_op(self, &op) || !times_name(batch->time, given))
        return false;
    return strcmp(given, op.time_type) == 0 ||
           fail(PyExc_ValueError, "the batch has dtype %S, but the accumulator holds %s",
                PyArray_DESCR(batch->arrays[0]), op.time_type[0] ? op.time_type : "no times");
}

static bool add_batch(PyObject *self, const operands *batch, const rj_list *offset, int threads) {
    const rj_run_options options = RJ_RUN_OPTIONS(.threads = threads ? threads : thread_limit);
    PyThreadState *thread = PyEval_SaveThread();
    const rj_status status = rj_accumulator_update(
        accumulator_of(self), batch->tensors, batch->data, (size_t)batch->count, offset, &options);
    PyEval_RestoreThread(thread);
    return succeeded(status);
}

static PyObject *update(PyObject *self, PyObject *values) {
    PyObject *array, *start, *where, *weights;
    int threads = 0;
    rj_list offset = {0};
    operands batch = {0};
    if (!PyArg_ParseTuple(values, "OOOO|i", &array, &start, &where, &weights, &threads) ||
        !attributes_read_list(start, ARG_OFFSET, &offset) ||
        !operands_open(array, where, weights, &batch))
        return NULL;
    const bool ok = check_times(self, &batch) && add_batch(self, &batch, &offset, threads);
    operands_close(&batch);
    return ok ? Py_NewRef(Py_None) : NULL;
}

static PyObject *merge(PyObject *self, PyObject *values) {
    PyObject *other;
    if (!PyArg_ParseTuple(values, "O!", state_type, &other))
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
    rj_op op;
    PyArray_Descr *time;
    if (!succeeded(rj_accumulator_infer(accumulator_of(self), &inference)) || !read_op(self, &op) ||
        !times_of_op(&op, &time))
        return NULL;
    result_layout layout;
    layout_in_c_order(&inference, &layout);
    PyArrayObject *results[RJ_MAX_OUTPUTS];
    int ready = 0;
    while (ready < layout.count &&
           (results[ready] = result_allocate(
                &layout, ready, times_in_result(&op, ready) ? time : NULL, as_tensors)))
        ready++;
    Py_XDECREF((PyObject *)time);

    PyObject *tuple =
        ready == layout.count && fill(self, results, ready) ? PyTuple_New(ready) : NULL;
    for (int i = 0; i < ready; i++) {
        PyObject *item = tuple ? result_present(results[i], as_tensors, true) : NULL;
        if (item)
            PyTuple_SetItem(tuple, i, item);
        else
            Py_CLEAR(tuple);
        Py_DECREF((PyObject *)results[i]);
    }
    return tuple;
}

static PyObject *get_count(PyObject *self, void *Py_UNUSED(closure)) {
    return PyLong_FromLongLong(rj_accumulator_count(accumulator_of(self)));
}

static PyObject *get_request(PyObject *self, void *Py_UNUSED(closure)) {
    rj_op op;
    return read_op(self, &op) ? request_as_text(&op) : NULL;
}

static PyMethodDef methods[] = {
    {"create", create, METH_VARARGS | METH_STATIC,
     "create(request, like, shape, weights, initial, /)\n--\n\n"
     "An empty state. What `shape` leaves as None comes from `like`, a batch or a state.\n"
     "A batch's `weights` give the type of all weights."},
    {"load", load, METH_O | METH_STATIC, "load(data, /)\n--\n\nThe state that was saved."},
    {"save", save, METH_NOARGS, "save($self, /)\n--\n\nThe state as bytes."},
    {"update", update, METH_VARARGS,
     "update($self, batch, offset, where, weights, threads=0, /)\n--\n\n"
     "Adds a batch; 0 threads: the usual limit."},
    {"merge", merge, METH_VARARGS, "merge($self, other, /)\n--\n\nAdds another state."},
    {"read", read_results, METH_O, "read($self, as_tensors, /)\n--\n\nThe results so far."},
    {0},
};

static PyGetSetDef properties[] = {
    {"count", get_count, NULL, "The elements that each result has seen.", NULL},
    {"request", get_request, NULL, "The op as text.", NULL},
    {0},
};

bool state_type_add(PyObject *module) {
    PyType_Slot slots[] = {
        {Py_tp_doc, "A reduction's partial results. One thread at a time may use it."},
        {Py_tp_dealloc, destroy},
        {Py_tp_methods, methods},
        {Py_tp_getset, properties},
        {0},
    };
    return (state_type = type_add(module, "redjit._core.State", sizeof(state_object), 0, slots));
}
