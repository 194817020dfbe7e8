/* Tiles an array however it lies. */
#ifndef REDJIT_PYTHON_TILE_H
#define REDJIT_PYTHON_TILE_H

#include "run.h"

/* Makes it the tensor of a dense, native array of its type and shape. */
void tile_describe_as_dense(rj_tensor *input);
/* As run_op. It may change how `inputs` describes the data. */
PyObject *tile_run(const rj_op *op, operands *inputs, delivery how);

#endif
