/* Imports redjit._foreign on first use, and calls it. */
#include "foreign.h"

PyObject *foreign_call(const char *function, PyObject *first, PyObject *second) {
    static _Atomic(PyObject *) module;
    if (!module) {
        PyObject *imported = PyImport_ImportModule("redjit._foreign");
        if (!imported)
            return NULL;
        module = imported;
    }
    /* Interned, since Python's attribute cache would keep each new copy of the name. */
    PyObject *name = PyUnicode_InternFromString(function);
    PyObject *result = name ? PyObject_CallMethodObjArgs(module, name, first, second, NULL) : NULL;
    Py_XDECREF(name);
    return result;
}
