/* The arrays that a call reads, as they lie: its data, and any masks, weights and bias. */
#ifndef REDJIT_PYTHON_OPERANDS_H
#define REDJIT_PYTHON_OPERANDS_H

#include "api.h"

enum { MAX_OPERANDS = 5 };

/* In the kernel's order: the data, `where`, the weights, the mask of a masked array, and a
 * normalisation's weight and bias. Those that are absent leave no gap. All objects are owned. */
typedef struct {
    int count;
    bool is_tensor;       /* the data are PyTorch's, so results go back as tensors */
    bool is_plain_tensor; /* as in plain_tensor.h */
    int64_t elements;     /* of the data */
    PyArray_Descr *time;  /* the data's type in native byte order, if they are times */
    PyObject *masked;     /* if results are to be masked arrays, the data's Contents */
    PyArrayObject *arrays[MAX_OPERANDS];
    const void *data[MAX_OPERANDS];
    rj_tensor tensors[MAX_OPERANDS]; /* only the first `count` entries of their lists are written */
} operands;

/* `where` and `weights` may be NULL or None. After success, the caller closes the operands. */
bool operands_open(PyObject *data, PyObject *where, PyObject *weights, operands *inputs);
/* Adds those of a normalisation, which may be NULL or None too. */
bool operands_add_weight_and_bias(PyObject *weight, PyObject *bias, operands *inputs);
void operands_close(operands *inputs);

/* The index of the tensor with that role, or 0 if there is none. */
static inline int role_index(const rj_tensor *tensors, int count, rj_tensor_role role) {
    int index = count - 1;
    while (index > 0 && tensors[index].role != role)
        index--;
    return index;
}

static inline int operands_find(const operands *inputs, rj_tensor_role role) {
    return role_index(inputs->tensors, inputs->count, role);
}

/* False, with no exception, if the strides are no whole elements. They are then in bytes. */
bool strides_in_elements(PyArrayObject *array, rj_list *strides);

/* What the caller knows an operand as. */
const char *role_name(rj_tensor_role role);

/* Whether it has the host's byte order, and strides of whole elements. */
static inline bool lies_natively(const rj_tensor *tensor) {
    return !tensor->byte_swapped && !tensor->strides_in_bytes;
}

#endif
