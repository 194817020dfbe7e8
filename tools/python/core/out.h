/* The `out=` argument: an array or a tensor, or a tuple with one for each result. */
#ifndef REDJIT_PYTHON_OUT_H
#define REDJIT_PYTHON_OUT_H

#include "layout.h"
#include "operands.h"

/* Borrowed. Only for an `out` that passed out_check. */
PyObject *out_item(PyObject *out, int index);
/* The float type that all of `out` has, or RJ_DTYPE_UNSET. */
rj_dtype out_float_dtype(PyObject *out);
/* Refuses what out_store would, before anything is written. */
bool out_check(PyObject *out, const rj_op *op, const result_layout *layout, bool of_times);
/* Whether a kernel that reads `inputs` may write this result straight into `out`. */
bool out_is_direct(PyObject *out, int index, const result_layout *layout, PyArray_Descr *time,
                   const operands *inputs);
/* Copies and casts. */
bool out_store(PyObject *item, PyArrayObject *result);

#endif
