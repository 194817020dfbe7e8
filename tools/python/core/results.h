/* New arrays for a kernel to write, and the form in which the caller gets them. */
#ifndef REDJIT_PYTHON_RESULTS_H
#define REDJIT_PYTHON_RESULTS_H

#include "layout.h"

/* `time` is the result's type if it is a time, and otherwise NULL. */
PyArrayObject *result_allocate(const result_layout *layout, int index, PyArray_Descr *time,
                               bool for_tensor);
/* A new reference: a tensor, a scalar for a 0-d array if `as_scalar`, or else the array. */
PyObject *result_present(PyArrayObject *array, bool as_tensor, bool as_scalar);

#endif
