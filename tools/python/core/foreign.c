#include "foreign.h"

PyObject *foreign_call(const char *function, PyObject *first, PyObject *second) {
    static PyObject *module;
    if (!module && !(module = PyImport_ImportModule("redjit._foreign")))
        return NULL;
    PyObject *callable = PyObject_GetAttrString(module, function);
    PyObject *result =
        callable ? PyObject_CallFunctionObjArgs(callable, first, second, NULL) : NULL;
    Py_XDECREF(callable);
    return result;
}
