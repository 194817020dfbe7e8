/* What can be said of a reduction without its data: its text, its axes and its result types. */
#include "request.h"

#include "attributes.h"
#include "errors.h"
#include "layout.h"
#include "times.h"

PyObject *request_as_text(const rj_op *op) {
    char text[RJ_OP_TEXT_SIZE];
    return succeeded(rj_op_format(op, text, sizeof text)) ? PyUnicode_FromString(text) : NULL;
}

/* The part's own extents are left out: it may be empty, and the min of nothing would be refused. */
bool request_infer(const rj_op *op, const rj_tensor *parts, int count, rj_inference *result) {
    const int weights = role_index(parts, count, RJ_WEIGHTS);
    rj_tensor wholes[] = {
        RJ_TENSOR(.dtype = parts[0].dtype, .shape = {true, parts[0].shape.count, {0}}),
        RJ_TENSOR(.dtype = parts[weights].dtype, .role = RJ_WEIGHTS)};
    for (int a = 0; a < wholes[0].shape.count; a++)
        wholes[0].shape.at[a] = RJ_UNKNOWN;
    *result = RJ_INFERENCE();
    return succeeded(rj_infer(op, wholes, weights ? 2 : 1, result));
}

static PyObject *stat_names(const rj_op *op) {
    PyObject *names = PyTuple_New(op->stats.count);
    for (int i = 0; names && i < op->stats.count; i++) {
        PyObject *name = PyUnicode_FromString(rj_stat_name(op->stats.at[i]));
        if (name)
            PyTuple_SetItem(names, i, name);
        else
            Py_CLEAR(names);
    }
    return names;
}

static double correction_of(const rj_op *op) {
    const double by_default = op->dialect == RJ_TORCH ? 1 : 0;
    return op->correction.set ? op->correction.value : by_default;
}

PyObject *request_outline(const rj_op *op, const operands *inputs, bool has_initial) {
    rj_inference result;
    if (!request_infer(op, inputs->tensors, inputs->count, &result))
        return NULL;
    const bool keepdims = result.shape.count == inputs->tensors[0].shape.count;
    return Py_BuildValue("NNNNdN", stat_names(op), list_as_tuple(&result.reduced_axes, 1),
                         PyBool_FromLong(keepdims), PyBool_FromLong(op->skip_nan),
                         correction_of(op), PyBool_FromLong(has_initial));
}

static PyObject *request_text(PyObject *Py_UNUSED(module), PyObject *const *values,
                              Py_ssize_t count, PyObject *keywords) {
    static const signature takes = {1, 2, {REQUEST_PARAMETERS, ARG_DDOF}};
    rj_op op = RJ_OP(.kind = RJ_REDUCE);
    arguments bound;
    if (!arguments_bind("request_text", &takes, values, count, keywords, &bound) ||
        !attributes_read(&bound, AXES_ITERABLE, &op))
        return NULL;
    if (op.kind != RJ_REDUCE || op.stats.count == 0)
        return PyErr_Format(PyExc_ValueError, "stats is %R, which names no statistic",
                            bound.at[ARG_STATS]);
    return request_as_text(&op);
}

static PyObject *outline_of_text(PyObject *Py_UNUSED(module), PyObject *values) {
    const char *text;
    PyObject *array, *weights;
    rj_op op = RJ_OP(.kind = RJ_REDUCE);
    operands inputs;
    if (!PyArg_ParseTuple(values, "sOO", &text, &array, &weights) ||
        !succeeded(rj_op_parse(text, &op)) || !operands_open(array, NULL, weights, &inputs))
        return NULL;
    PyObject *outline = times_name(inputs.time, op.time_type)
                            ? request_outline(&op, &inputs, op.initial.dtype != RJ_DTYPE_UNSET)
                            : NULL;
    operands_close(&inputs);
    return outline;
}

bool request_functions_add(PyObject *module) {
    static PyMethodDef methods[] = {
        {"request_text", (PyCFunction)(void (*)(void))request_text, METH_FASTCALL | METH_KEYWORDS,
         "request_text(stats, axis, **attributes)\n--\n\nThe op text for reduce's arguments."},
        {"request_outline", outline_of_text, METH_VARARGS,
         "request_outline(request, x, weights, /)\n--\n\n"
         "The fields of redjit._masked_results.Outline, for the request on arrays like `x`."},
        {0},
    };
    return PyModule_AddFunctions(module, methods) == 0;
}
