/* The two steps that the extension's types share. Under the stable ABI they live on the heap. */
#ifndef REDJIT_PYTHON_TYPES_H
#define REDJIT_PYTHON_TYPES_H

#include "api.h"

/* Python code can neither change the type nor call it. */
static inline PyTypeObject *type_add(PyObject *module, const char *name, size_t size,
                                     PyType_Slot *slots) {
    PyType_Spec spec = {.name = name,
                        .basicsize = (int)size,
                        .flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_IMMUTABLETYPE |
                                 Py_TPFLAGS_DISALLOW_INSTANTIATION,
                        .slots = slots};
    PyTypeObject *type = (PyTypeObject *)PyType_FromSpec(&spec);
    return type && PyModule_AddType(module, type) == 0 ? type : NULL;
}

static inline void instance_free(PyObject *self) {
    PyObject *type = (PyObject *)Py_TYPE(self);
    PyObject_Free(self);
    Py_DECREF(type);
}

#endif
