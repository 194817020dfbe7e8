/* Runs a normalisation, straight into `out` wherever that is safe. */
#include "normalization.h"

#include "dtypes.h"
#include "errors.h"
#include "foreign.h"
#include "masked.h"
#include "out.h"
#include "plain_tensor.h"
#include "results.h"
#include "run.h"

/* Where the result goes. */
typedef struct {
    PyObject *out;       /* as it was given, or NULL */
    PyArrayObject *view; /* of `out`; owned */
    bool is_direct;      /* the kernel writes to the view */
    rj_list strides;     /* the view's, if so */
} destination;

static bool refuse_times(const operands *inputs) {
    return !inputs->time ||
           fail(unsupported_error,
                "the input's dtype is %S, which is not supported in a normalisation: convert the "
                "times to numbers",
                inputs->time);
}

/* Unlike in a reduction, None is not the same as no argument. */
static void state_axes(const arguments *bound, int rank, rj_list *axes) {
    if (axes->set)
        return;
    const bool is_all = bound->at[ARG_AXIS] == Py_None;
    axes->set = true;
    axes->count = is_all ? rank : 1;
    for (int i = 0; i < axes->count; i++)
        axes->at[i] = i - axes->count;
}

/* PyTorch's layer_norm and rms_norm take the last extents where these take axes. */
static void explain_extents_as_axes(const rj_op *op, const rj_list *shape, PyObject *axis) {
    const rj_list *axes = &op->axes;
    const int first = shape->count - axes->count;
    bool are_extents = first >= 0 && (op->kind == RJ_LAYER_NORM || op->kind == RJ_RMS_NORM);
    bool is_out_of_range = false;
    for (int i = 0; are_extents && i < axes->count; i++) {
        are_extents = axes->at[i] == shape->at[first + i];
        is_out_of_range |= axes->at[i] >= shape->count;
    }
    if (!are_extents || !is_out_of_range)
        return;
    PyErr_Clear();
    rj_list meant = {.count = axes->count};
    for (int i = 0; i < meant.count; i++)
        meant.at[i] = i - meant.count;
    PyObject *advice = meant.count == 1 ? PyLong_FromLong(-1) : list_as_tuple(&meant, 1);
    if (advice)
        fail(axis_error,
             "axis %R is out of range for an input of rank %d: it lists axes, not extents as "
             "PyTorch's normalized_shape does, so give axis=%R",
             axis, shape->count, advice);
    Py_XDECREF(advice);
}

/* The type of `out` acts as `dtype`, so that the result is rounded once. */
static bool open_out(rj_op *op, const operands *inputs, PyObject *x, destination *to) {
    if (operands_find(inputs, RJ_INVERSE_MASK))
        return fail(unsupported_error, "some results of this masked array are masked, which is not "
                                       "supported with out=: call without it");
    to->view = to->out == x && inputs->is_tensor
                   ? (PyArrayObject *)Py_NewRef((PyObject *)inputs->arrays[0])
                   : out_view(to->out);
    rj_dtype dtype;
    if (!to->view || !out_check_view(to->view, &inputs->tensors[0].shape, &dtype))
        return false;
    if (!dtype_is_float(dtype))
        return fail(unsupported_error,
                    "out's dtype is %S, which is not supported: a normalisation gives floats",
                    PyArray_DESCR(to->view));
    if (!op->out_dtype)
        op->out_dtype = dtype;
    to->is_direct =
        op->out_dtype == dtype && out_takes_normalization(to->view, inputs, &to->strides);
    return true;
}

static bool fills_tensor(const destination *to) {
    return to->out && !PyArray_Check(to->out);
}

static bool allocate_stats(const result_layout *layout, PyArrayObject **results) {
    result_layout stats;
    layout_of_stats(layout, &stats);
    for (int i = 1; i < layout->count; i++)
        if (!(results[i] = result_allocate(&stats, i, NULL, false)))
            return false;
    return true;
}

static PyObject *hand_over(PyArrayObject *result, const operands *inputs, const destination *to) {
    if (!to->out)
        return result_present(result, inputs->is_tensor, true);
    if (!to->is_direct)
        return out_store(to->out, result) ? Py_NewRef(to->out) : NULL;
    if (inputs->is_plain_tensor && result == inputs->arrays[0])
        return plain_tensor_commit(to->out) ? Py_NewRef(to->out) : NULL;
    if (fills_tensor(to)) {
        PyObject *none = foreign_call("commit", to->out, (PyObject *)result);
        if (!none)
            return NULL;
        Py_DECREF(none);
    }
    return Py_NewRef(to->out);
}

static PyObject *hand_over_with_stats(PyArrayObject **results, int count, const operands *inputs,
                                      const destination *to) {
    PyObject *tuple = PyTuple_New(count);
    for (int i = 0; tuple && i < count; i++) {
        PyObject *item = i == 0 ? hand_over(results[0], inputs, to)
                                : result_present(results[i], inputs->is_tensor, true);
        if (item)
            PyTuple_SetItem(tuple, i, item);
        else
            Py_CLEAR(tuple);
    }
    return tuple;
}

static PyObject *run_prepared(const prepared *request, const operands *inputs,
                              const destination *to) {
    const result_layout *layout = &request->layout;
    const bool has_stats = layout->count > 1;
    PyArrayObject *results[RJ_MAX_OUTPUTS] = {0};
    results[0] = to->is_direct
                     ? (PyArrayObject *)Py_NewRef((PyObject *)to->view)
                     : result_allocate(layout, 0, NULL, inputs->is_tensor || fills_tensor(to));
    PyObject *answer = NULL;
    if (results[0] && (!has_stats || allocate_stats(layout, results)) &&
        run_into(request->kernel, layout, inputs, results, false))
        answer = has_stats ? hand_over_with_stats(results, layout->count, inputs, to)
                           : hand_over(results[0], inputs, to);
    for (int i = 0; i < layout->count; i++)
        Py_XDECREF((PyObject *)results[i]);
    return answer;
}

static PyObject *run_to(const destination *to, const rj_op *op, const operands *inputs,
                        const arguments *bound) {
    prepared *request = memo_prepare_strided(op, inputs->tensors, inputs->count,
                                             to->is_direct ? &to->strides : NULL);
    if (!request) {
        explain_extents_as_axes(op, &inputs->tensors[0].shape, bound->at[ARG_AXIS]);
        return NULL;
    }
    PyObject *answer = run_prepared(request, inputs, to);
    prepared_release(request);
    return answer && inputs->masked && !to->out ? masked_normalization(op, inputs, answer) : answer;
}

PyObject *normalization_run(rj_op *op, operands *inputs, const arguments *bound) {
    if (!refuse_times(inputs) ||
        !operands_add_weight_and_bias(bound->at[ARG_WEIGHT], bound->at[ARG_BIAS], inputs))
        return NULL;
    state_axes(bound, inputs->tensors[0].shape.count, &op->axes);
    destination to; /* its list is long, and is not cleared */
    to.out = argument(bound, ARG_OUT);
    to.view = NULL;
    to.is_direct = false;
    const bool is_open = !to.out || open_out(op, inputs, bound->at[ARG_X], &to);
    PyObject *answer = is_open ? run_to(&to, op, inputs, bound) : NULL;
    release_aside((PyObject *)to.view);
    return answer;
}
