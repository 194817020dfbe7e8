/* Raises the exception that suits a status. */
#include "errors.h"

PyObject *unsupported_error;
PyObject *axis_error;

bool errors_init(void) {
    return (axis_error = import_from("numpy.exceptions", "AxisError")) &&
           (unsupported_error = import_from("redjit._errors", "UnsupportedError"));
}

bool fail(PyObject *type, const char *format, ...) {
    va_list values;
    va_start(values, format);
    PyErr_FormatV(type, format, values);
    va_end(values);
    return false;
}

static PyObject *exception_for(rj_status status) {
    switch (status) {
    case RJ_ERROR_AXIS:
        return axis_error;
    case RJ_ERROR_TYPE:
        return unsupported_error;
    case RJ_ERROR_MEMORY:
        return PyExc_MemoryError;
    case RJ_ERROR_COMPILER:
        return PyExc_RuntimeError;
    default:
        return PyExc_ValueError;
    }
}

bool succeeded(rj_status status) {
    return status == RJ_OK || fail(exception_for(status), "%s", rj_last_error());
}
