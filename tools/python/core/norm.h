/* vector_norm: the statistic that each `ord` stands for. */
#ifndef REDJIT_PYTHON_NORM_H
#define REDJIT_PYTHON_NORM_H

#include "arguments.h"
#include "operands.h"

PyObject *norm_run(rj_op *op, operands *inputs, const arguments *bound);

#endif
