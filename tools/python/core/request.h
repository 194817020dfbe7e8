/* A reduction as op text, for Python code that states it before it has the data. */
#ifndef REDJIT_PYTHON_REQUEST_H
#define REDJIT_PYTHON_REQUEST_H

#include "api.h"

bool request_functions_add(PyObject *module);
PyObject *request_as_text(const rj_op *op);

#endif
