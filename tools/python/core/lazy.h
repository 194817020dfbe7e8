/* Hands a reduction of a Dask array to redjit._lazy, which computes it chunk by chunk. */
#ifndef REDJIT_PYTHON_LAZY_H
#define REDJIT_PYTHON_LAZY_H

#include "arguments.h"

/* Gives false, with no exception, if the call is to go the usual way. Otherwise it sets `answer`,
 * to NULL if the call failed. */
bool lazy_takes_call(const char *function, const signature *takes, const arguments *bound,
                     PyObject **answer);

#endif
