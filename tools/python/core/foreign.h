/* The door to redjit._foreign, which handles whatever is no plain NumPy array. */
#ifndef REDJIT_PYTHON_FOREIGN_H
#define REDJIT_PYTHON_FOREIGN_H

#include "api.h"

/* Calls one of its functions, with the arguments that are not NULL. */
PyObject *foreign_call(const char *function, PyObject *first, PyObject *second);

#endif
