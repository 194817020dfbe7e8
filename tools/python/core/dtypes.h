/* NumPy's types and redjit's. */
#ifndef REDJIT_PYTHON_DTYPES_H
#define REDJIT_PYTHON_DTYPES_H

#include "api.h"

/* Adds BFLOAT16_BITS, which carries a tensor's bfloat16 through NumPy and is known by its identity.
 */
bool dtypes_init(PyObject *module);
/* RJ_DTYPE_UNSET, with no exception, for a type that redjit lacks. Byte order is left aside. */
rj_dtype dtype_of(PyArray_Descr *descr);
/* The same, but a type that redjit lacks is refused under the given name. */
bool dtype_require(PyArray_Descr *descr, const char *name, rj_dtype *dtype);
/* Reads an argument such as `dtype=`: whatever np.dtype takes, or a PyTorch type. */
bool dtype_read(PyObject *value, const char *name, rj_dtype *dtype);
/* A new reference. bf16 is ml_dtypes' type, or bare bits if the array is to become a tensor. */
PyArray_Descr *dtype_descr(rj_dtype dtype, bool for_tensor);
bool dtype_is_float(rj_dtype dtype);

#endif
