/* The `out=` argument: an array or a tensor, or a tuple with one for each result. */
#ifndef REDJIT_PYTHON_OUT_H
#define REDJIT_PYTHON_OUT_H

#include "layout.h"
#include "operands.h"

/* Borrowed. Only for an `out` that passed out_check. */
PyObject *out_item(PyObject *out, int index);
/* A new reference to the item as a plain array. */
PyArrayObject *out_view(PyObject *item);
/* The float type that all of `out` has, or RJ_DTYPE_UNSET. */
rj_dtype out_float_dtype(PyObject *out);
/* Refuses what out_store would, before anything is written. */
bool out_check(PyObject *out, const rj_op *op, const result_layout *layout, bool of_times);
/* The part of that which needs only the view of an item. Gives its type, unless `dtype` is NULL. */
bool out_check_view(PyArrayObject *view, const rj_list *shape, rj_dtype *dtype);
/* Whether a kernel that reads `inputs` may write this result straight into `out`. */
bool out_is_direct(PyObject *out, int index, const result_layout *layout, PyArray_Descr *time,
                   const operands *inputs);
/* Whether a normalisation of `inputs` may write straight into the view, which has the result's
 * type and shape. If so, gives its strides in elements. */
bool out_takes_normalization(PyArrayObject *view, const operands *inputs, rj_list *strides);
/* Copies and casts. */
bool out_store(PyObject *item, PyArrayObject *result);

#endif
