/* A reduction as op text, for Python code that states it before it has the data. */
#ifndef REDJIT_PYTHON_REQUEST_H
#define REDJIT_PYTHON_REQUEST_H

#include "api.h"

bool request_functions_add(PyObject *module);
PyObject *request_as_text(const rj_op *op);
/* The axes that a reduction reduces in any array of the type and rank of `part`. */
bool request_reduced_axes(const rj_op *op, const rj_tensor *part, rj_list *axes);

#endif
