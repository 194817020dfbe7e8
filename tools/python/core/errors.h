/* The library's statuses as NumPy's exceptions. */
#ifndef REDJIT_PYTHON_ERRORS_H
#define REDJIT_PYTHON_ERRORS_H

#include "api.h"

extern PyObject *unsupported_error;
extern PyObject *axis_error;

bool errors_init(void);
/* Sets the exception and returns false. The format is PyErr_Format's. */
bool fail(PyObject *type, const char *format, ...);
/* True for RJ_OK; otherwise raises this thread's last error. */
bool succeeded(rj_status status);

#endif
