/* redjit.Kernel: one request, compiled. */
#ifndef REDJIT_PYTHON_KERNEL_H
#define REDJIT_PYTHON_KERNEL_H

#include "operands.h"

bool kernel_type_add(PyObject *module);
PyObject *kernel_new(const rj_op *op, operands *examples);

#endif
