/* datetime64 and timedelta64. The library takes them as i64, and has their type in the op. */
#ifndef REDJIT_PYTHON_TIMES_H
#define REDJIT_PYTHON_TIMES_H

#include "api.h"

/* `time` is in native byte order, or is NULL for data that are no times. */
bool times_name(PyArray_Descr *time, char name[RJ_TIME_TYPE_SIZE]);
/* A new reference to the op's type, or NULL in `*time` if it has none. */
bool times_of_op(const rj_op *op, PyArray_Descr **time);
/* Whether this result of an op on times is a time too, and no index or count. */
bool times_in_result(const rj_op *op, int index);

#endif
