/* The `initial=` argument. */
#ifndef REDJIT_PYTHON_INITIAL_H
#define REDJIT_PYTHON_INITIAL_H

#include "api.h"

/* Converts it to the result's type, as NumPy does, so the rest of the op must be complete. */
bool initial_read(PyObject *initial, const rj_tensor *inputs, int count, rj_op *op);

#endif
