/* The three C APIs that meet here. In this folder, false or NULL means that an exception is set. */
#ifndef REDJIT_PYTHON_API_H
#define REDJIT_PYTHON_API_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>
/* Under the stable ABI, Python.h leaves these out. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define NPY_NO_DEPRECATED_API NPY_1_25_API_VERSION
#define NPY_TARGET_VERSION NPY_1_25_API_VERSION /* which is also NumPy 1.26's */
#define PY_ARRAY_UNIQUE_SYMBOL redjit_numpy_api
#ifndef IMPORTS_NUMPY
#define NO_IMPORT_ARRAY
#endif
#include <numpy/arrayobject.h>

#include <redjit.h>

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof(array)[0]))

/* A new reference to an attribute of a module. */
static inline PyObject *import_from(const char *module_name, const char *name) {
    PyObject *module = PyImport_ImportModule(module_name);
    PyObject *value = module ? PyObject_GetAttrString(module, name) : NULL;
    Py_XDECREF(module);
    return value;
}

static inline void replace_reference(PyObject **held, PyObject *next) {
    Py_DECREF(*held);
    *held = next;
}

/* Py_XDECREF, with any exception set aside. Freeing an array may call a DLPack deleter, whose
 * Python code could not run under it. */
static inline void release_aside(PyObject *object) {
    if (!object || !PyErr_Occurred()) {
        Py_XDECREF(object);
        return;
    }
    PyObject *type, *value, *traceback;
    PyErr_Fetch(&type, &value, &traceback);
    Py_DECREF(object);
    PyErr_Restore(type, value, traceback);
}

#endif
