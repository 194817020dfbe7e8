/* Hands a call on a masked array to redjit._masked_results, which masks its results. */
#include "masked.h"

#include "errors.h"
#include "foreign.h"
#include "layout.h"
#include "request.h"

bool masked_check_kind(const rj_op *op, const operands *inputs) {
    return op->kind == RJ_REDUCE || !operands_find(inputs, RJ_INVERSE_MASK) ||
           fail(unsupported_error, "the input is a masked array, which is not supported in a tile: "
                                   "tile its data and its mask one by one");
}

static PyObject *operand_or_none(const operands *inputs, rj_tensor_role role) {
    const int index = operands_find(inputs, role);
    return index ? (PyObject *)inputs->arrays[index] : Py_None;
}

PyObject *masked_survey(const rj_op *op, const operands *inputs, bool has_initial, bool has_out) {
    if (op->kind != RJ_REDUCE)
        return masked_check_kind(op, inputs) ? Py_NewRef(Py_None) : NULL;
    PyObject *outline = request_outline(op, inputs, has_initial);
    PyObject *call =
        outline ? PyTuple_Pack(4, inputs->masked, operand_or_none(inputs, RJ_MASK),
                               operand_or_none(inputs, RJ_WEIGHTS), has_out ? Py_True : Py_False)
                : NULL;
    PyObject *survey = call ? foreign_call("survey", outline, call) : NULL;
    Py_XDECREF(outline);
    Py_XDECREF(call);
    return survey;
}

PyObject *masked_answer(PyObject *survey, PyObject *answer) {
    if (answer && survey != Py_None)
        replace_reference(&answer, foreign_call("mask_answer", survey, answer));
    Py_DECREF(survey);
    return answer;
}

PyObject *masked_normalization(const rj_op *op, const operands *inputs, PyObject *answer) {
    PyObject *call = Py_BuildValue("OONN", inputs->masked, operand_or_none(inputs, RJ_MASK),
                                   list_as_tuple(&op->axes, 1), PyBool_FromLong(op->skip_nan));
    replace_reference(&answer, call ? foreign_call("mask_normalized", answer, call) : NULL);
    Py_XDECREF(call);
    return answer;
}
