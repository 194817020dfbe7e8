/* layer_norm, softmax and their kin, whose result has the input's shape and may take its place. */
#ifndef REDJIT_PYTHON_NORMALIZATION_H
#define REDJIT_PYTHON_NORMALIZATION_H

#include "arguments.h"
#include "operands.h"

PyObject *normalization_run(rj_op *op, operands *inputs, const arguments *bound);

#endif
