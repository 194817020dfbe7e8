/* request_text and request_axes of redjit._core. */
#include "request.h"

#include "attributes.h"
#include "errors.h"
#include "layout.h"
#include "operand.h"

PyObject *request_as_text(const rj_op *op) {
    char text[RJ_OP_TEXT_SIZE];
    return succeeded(rj_op_format(op, text, sizeof text)) ? PyUnicode_FromString(text) : NULL;
}

/* The part's own extents are left out: it may be empty, and the min of nothing would be refused. */
bool request_reduced_axes(const rj_op *op, const rj_tensor *part, rj_list *axes) {
    rj_tensor whole = RJ_TENSOR(.dtype = part->dtype, .shape = {true, part->shape.count, {0}});
    for (int a = 0; a < whole.shape.count; a++)
        whole.shape.at[a] = RJ_UNKNOWN;
    rj_inference result = RJ_INFERENCE();
    if (!succeeded(rj_infer(op, &whole, 1, &result)))
        return false;
    *axes = result.reduced_axes;
    return true;
}

static bool has_index(const rj_op *op) {
    for (int i = 0; i < op->stats.count; i++)
        if (op->stats.at[i] == RJ_ARGMIN || op->stats.at[i] == RJ_ARGMAX)
            return true;
    return false;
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

static PyObject *request_axes(PyObject *Py_UNUSED(module), PyObject *values) {
    const char *text;
    PyObject *array;
    rj_op op = RJ_OP(.kind = RJ_REDUCE);
    operand input;
    if (!PyArg_ParseTuple(values, "sO", &text, &array) || !succeeded(rj_op_parse(text, &op)) ||
        !operand_open(array, &input))
        return NULL;
    operand_close(&input);
    rj_list reduced;
    if (!request_reduced_axes(&op, &input.tensor, &reduced))
        return NULL;
    return Py_BuildValue("NN", list_as_tuple(&reduced, 1), PyBool_FromLong(has_index(&op)));
}

bool request_functions_add(PyObject *module) {
    static PyMethodDef methods[] = {
        {"request_text", (PyCFunction)(void (*)(void))request_text, METH_FASTCALL | METH_KEYWORDS,
         "request_text(stats, axis, **attributes)\n--\n\nThe op text for reduce's arguments."},
        {"request_axes", request_axes, METH_VARARGS,
         "request_axes(request, x, /)\n--\n\n"
         "The axes of `x` that the request reduces, and whether it gives an index over them."},
        {0},
    };
    return PyModule_AddFunctions(module, methods) == 0;
}
