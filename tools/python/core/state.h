/* redjit._core.State: the library's accumulator, under redjit.Accumulator and redjit.dask.
 * Any call may compile, so each releases the GIL. It has no lock: that is its owner's job. */
#ifndef REDJIT_PYTHON_STATE_H
#define REDJIT_PYTHON_STATE_H

#include "api.h"

bool state_type_add(PyObject *module);

#endif
