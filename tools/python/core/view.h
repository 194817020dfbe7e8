/* Shows another library's memory to NumPy, faster than __array_interface__ does. */
#ifndef REDJIT_PYTHON_VIEW_H
#define REDJIT_PYTHON_VIEW_H

#include "api.h"

bool view_functions_add(PyObject *module);

#endif
