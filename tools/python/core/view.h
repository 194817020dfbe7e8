/* Shows another library's memory to NumPy, faster than __array_interface__ does. */
#ifndef REDJIT_PYTHON_VIEW_H
#define REDJIT_PYTHON_VIEW_H

#include "api.h"

/* An array that keeps `owner` alive. `extents` and `steps` are tuples, and the steps are in
 * elements. */
PyObject *view_at(PyObject *owner, void *address, PyArray_Descr *descr, PyObject *extents,
                  PyObject *steps);

bool view_functions_add(PyObject *module);

#endif
