/* Reads `initial=` into an op, exactly. */
#include "initial.h"

#include "dtypes.h"
#include "errors.h"
#include "foreign.h"
#include "request.h"
#include "times.h"

/* The first result that `initial` enters, or -1. */
static int first_taker(const rj_op *op) {
    for (int i = 0; i < op->stats.count; i++) {
        const rj_stat stat = op->stats.at[i];
        if (stat == RJ_SUM || stat == RJ_PROD || stat == RJ_MIN || stat == RJ_MAX)
            return i;
    }
    return -1;
}

/* A new reference to the type that `initial` takes. */
static PyArray_Descr *initial_descr(const rj_op *op, const rj_tensor *inputs, int count) {
    const int taker = first_taker(op);
    if (taker < 0) {
        fail(PyExc_ValueError, "initial is given, but only sum, prod, min and max take it");
        return NULL;
    }
    rj_inference result;
    PyArray_Descr *time;
    if (!request_infer(op, inputs, count, &result) || !times_of_op(op, &time))
        return NULL;
    return time ? time : dtype_descr(result.dtypes[taker], true);
}

/* `value` is a float, or an int that 64 bits hold. */
static rj_number number_of(PyObject *value) {
    if (PyFloat_Check(value))
        return (rj_number)RJ_FLOAT(PyFloat_AsDouble(value));
    int overflow;
    const long long whole = PyLong_AsLongLongAndOverflow(value, &overflow);
    return overflow ? (rj_number)RJ_UNSIGNED(PyLong_AsUnsignedLongLongMask(value))
                    : (rj_number)RJ_SIGNED(whole);
}

bool initial_read(PyObject *initial, const rj_tensor *inputs, int count, rj_op *op) {
    op->initial = (rj_number){0};
    PyObject *descr = (PyObject *)initial_descr(op, inputs, count);
    PyObject *value = descr ? foreign_call("initial_as_number", initial, descr) : NULL;
    if (value)
        op->initial = number_of(value);
    Py_XDECREF(value);
    Py_XDECREF(descr);
    return value != NULL;
}
