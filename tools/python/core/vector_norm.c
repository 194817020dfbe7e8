/* Runs vector_norm as one of the statistics. */
#include "vector_norm.h"

#include "dtypes.h"
#include "errors.h"
#include "foreign.h"
#include "run.h"

static bool choose_stat(PyObject *ord, rj_stat *stat) {
    if (!ord)
        return true;
    const double power = PyNumber_Check(ord) ? PyFloat_AsDouble(ord) : NAN;
    if (PyErr_Occurred())
        return false;
    if (power != 0 && power != 1 && power != 2 && power != INFINITY)
        return fail(unsupported_error, "ord is %R, which is not supported: use 0, 1, 2 or inf",
                    ord);
    *stat = power == 0 ? RJ_COUNT_NONZERO : power == 1 ? RJ_L1 : power == 2 ? RJ_L2 : RJ_ABS_MAX;
    return true;
}

/* The abs_max of a slice with nothing chosen is NaN, but its norm is 0. */
static PyObject *greatest_size_or_zero(rj_op *op, const operands *inputs) {
    op->stats = (rj_stats)RJ_STATS(RJ_ABS_MAX, RJ_ANY);
    PyObject *pair = run_op(op, inputs, (delivery){0});
    PyObject *norm =
        pair ? foreign_call("zero_unless", PyTuple_GetItem(pair, 0), PyTuple_GetItem(pair, 1))
             : NULL;
    Py_XDECREF(pair);
    return norm;
}

PyObject *vector_norm_run(rj_op *op, operands *inputs, const arguments *bound) {
    rj_stat *stat = &op->stats.at[0];
    if (!choose_stat(argument(bound, ARG_ORD), stat))
        return NULL;
    if (inputs->elements == 0)
        *stat = RJ_L2; /* every norm of nothing is 0 */
    const rj_dtype dtype =
        dtype_is_float(inputs->tensors[0].dtype) ? inputs->tensors[0].dtype : RJ_F64;
    if (*stat != RJ_COUNT_NONZERO) {
        op->out_dtype = dtype;
        const bool may_be_empty = *stat == RJ_ABS_MAX && operands_find(inputs, RJ_MASK);
        return may_be_empty ? greatest_size_or_zero(op, inputs) : run_op(op, inputs, (delivery){0});
    }

    /* This norm is a count in a float type. The library refuses a type that may round a count, so
     * the cast comes afterwards. */
    PyObject *count = run_op(op, inputs, (delivery){0});
    PyObject *descr = count ? (PyObject *)dtype_descr(dtype, inputs->is_tensor) : NULL;
    PyObject *norm = descr ? foreign_call("cast", count, descr) : NULL;
    Py_XDECREF(count);
    Py_XDECREF(descr);
    return norm;
}
