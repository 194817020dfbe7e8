/* The functions that take an array. */
#ifndef REDJIT_PYTHON_FUNCTIONS_H
#define REDJIT_PYTHON_FUNCTIONS_H

#include "api.h"

bool functions_add(PyObject *module);

#endif
