/* vector_norm: the statistic that each `ord` stands for. */
#ifndef REDJIT_PYTHON_VECTOR_NORM_H
#define REDJIT_PYTHON_VECTOR_NORM_H

#include "arguments.h"
#include "operands.h"

PyObject *vector_norm_run(rj_op *op, operands *inputs, const arguments *bound);

#endif
