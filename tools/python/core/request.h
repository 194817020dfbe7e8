/* A reduction as op text, for Python code that states it before it has the data. */
#ifndef REDJIT_PYTHON_REQUEST_H
#define REDJIT_PYTHON_REQUEST_H

#include "operands.h"

bool request_functions_add(PyObject *module);
PyObject *request_as_text(const rj_op *op);
/* The result types and the reduced axes for any array of the type and rank of `parts[0]`, and
 * weights of the type of those among `parts`. */
bool request_infer(const rj_op *op, const rj_tensor *parts, int count, rj_inference *result);
/* A tuple with the fields of redjit._masked_results.Outline. */
PyObject *request_outline(const rj_op *op, const operands *inputs, bool has_initial);

#endif
