/* The `out=` argument: an array or a tensor, or a tuple with one for each result. */
#ifndef REDJIT_PYTHON_OUT_H
#define REDJIT_PYTHON_OUT_H

#include "layout.h"

/* Borrowed. Only for an `out` that passed out_check. */
PyObject *out_item(PyObject *out, int index);
/* The float type that all of `out` has, or RJ_DTYPE_UNSET. */
rj_dtype out_float_dtype(PyObject *out);
/* Refuses what out_store would, before anything is written. */
bool out_check(PyObject *out, const rj_op *op, const result_layout *layout);
/* Whether a kernel that reads `input` may write this result straight into `out`. */
bool out_is_direct(PyObject *out, int index, const result_layout *layout, PyArrayObject *input);
/* Copies and casts. */
bool out_store(PyObject *item, PyArrayObject *result);

#endif
