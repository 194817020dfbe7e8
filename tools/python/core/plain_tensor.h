/* A short way in for the commonest PyTorch tensors: dense memory on the CPU that nothing records.
 * Between a model's matrix products, the caches hold none of the Python in redjit._tensors, which
 * then takes longer than a kernel. Whatever is in doubt goes that way, and gets its errors there.
 */
#ifndef REDJIT_PYTHON_PLAIN_TENSOR_H
#define REDJIT_PYTHON_PLAIN_TENSOR_H

#include "api.h"

bool plain_tensors_init(void);
/* Opens the way. To be called once a tensor has come, and so PyTorch is loaded. */
bool plain_tensors_meet(void);

/* Whether it is a Tensor or a Parameter, and the way is open. */
bool has_plain_tensor_type(PyObject *object);
/* NULL, with no exception, for any other object. */
PyArrayObject *plain_tensor_view(PyObject *object);

/* Makes a write to that view count as a write to the tensor. */
bool plain_tensor_commit(PyObject *tensor);

#endif
