/* What the extension's types share. Under the stable ABI they live on the heap. */
#ifndef REDJIT_PYTHON_TYPES_H
#define REDJIT_PYTHON_TYPES_H

#include "api.h"

/* Vectorcall spares a call its tuple and dict. It joined the stable ABI in 3.12. Python 3.11 has it
 * with the same values, but hides their names from an extension for that ABI. */
enum { HAS_VECTORCALL = 1 << 11 };
typedef PyObject *(*vectorcall)(PyObject *, PyObject *const *, size_t, PyObject *);

/* The top bit is a flag. */
static inline Py_ssize_t vectorcall_count(size_t count) {
    return (Py_ssize_t)(count & SIZE_MAX >> 1);
}

/* Python code can neither change the type nor call it. */
static inline PyTypeObject *type_add(PyObject *module, const char *name, size_t size,
                                     unsigned flags, PyType_Slot *slots) {
    PyType_Spec spec = {.name = name,
                        .basicsize = (int)size,
                        .flags = flags | Py_TPFLAGS_DEFAULT | Py_TPFLAGS_IMMUTABLETYPE |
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
