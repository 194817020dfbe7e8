/* Any array-like, as memory that a kernel can read. */
#ifndef REDJIT_PYTHON_OPERAND_H
#define REDJIT_PYTHON_OPERAND_H

#include "api.h"

typedef struct {
    PyArrayObject *array; /* owned: the caller's array, a view of its memory, or a copy */
    bool is_tensor;       /* from PyTorch, so results go back as tensors */
    int64_t elements;
    rj_tensor tensor; /* only the first `count` entries of its lists are written */
} operand;

/* After success, the caller closes the operand. */
bool operand_open(PyObject *object, operand *input);
void operand_close(operand *input);

#endif
