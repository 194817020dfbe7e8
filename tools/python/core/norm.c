/* Runs vector_norm as one of the statistics. */
#include "norm.h"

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

PyObject *norm_run(rj_op *op, const operand *input, const arguments *bound) {
    rj_stat *stat = &op->stats.at[0];
    if (!choose_stat(argument(bound, ARG_ORD), stat))
        return NULL;
    if (input->elements == 0)
        *stat = RJ_L2; /* every norm of nothing is 0 */
    const rj_dtype dtype = dtype_is_float(input->tensor.dtype) ? input->tensor.dtype : RJ_F64;
    if (*stat != RJ_COUNT_NONZERO) {
        op->out_dtype = dtype;
        return run_op(op, input, (delivery){0});
    }

    /* This norm is a count in a float type. The library refuses a type that may round a count, so
     * the cast comes afterwards. */
    PyObject *count = run_op(op, input, (delivery){0});
    PyObject *descr = count ? (PyObject *)dtype_descr(dtype, input->is_tensor) : NULL;
    PyObject *norm = descr ? foreign_call("cast", count, descr) : NULL;
    Py_XDECREF(count);
    Py_XDECREF(descr);
    return norm;
}
