/* Asks PyTorch the fewest questions that tell a plain tensor, all of them answered in its C++. */
#include "plain_tensor.h"

#include "foreign.h"
#include "view.h"

/* The fields of redjit._tensors.Shortcuts. */
enum { TYPES, DTYPES, WATCHERS, FORWARD_AD, IS_GRAD_ENABLED, INCREMENT_VERSION };

typedef enum {
    CURRENT_LEVEL,
    REQUIRES_GRAD,
    IS_CPU,
    IS_NEG,
    IS_INFERENCE,
    DTYPE,
    DATA_PTR,
    SHAPE,
    STRIDE,
    NAME_COUNT
} name;

static _Atomic(PyObject *) shortcuts;
static PyObject *names[NAME_COUNT];

bool plain_tensors_init(void) {
    static const char *const spellings[NAME_COUNT] = {"_current_level", "requires_grad", "is_cpu",
                                                      "is_neg",         "is_inference",  "dtype",
                                                      "data_ptr",       "shape",         "stride"};
    for (name i = 0; i < NAME_COUNT; i++)
        if (!(names[i] = PyUnicode_InternFromString(spellings[i])))
            return false;
    return true;
}

bool plain_tensors_meet(void) {
    if (shortcuts)
        return true;
    PyObject *found = foreign_call("shortcuts", NULL, NULL);
    if (found)
        shortcuts = found;
    return found != NULL;
}

static PyObject *shortcut(int field) {
    return PyTuple_GetItem(shortcuts, field);
}

/* Takes the answer, which is NULL if the question failed. */
static bool is_number(PyObject *answer, long number) {
    const bool is = answer && PyLong_AsLong(answer) == number && !PyErr_Occurred();
    Py_XDECREF(answer);
    return is;
}

static bool is_unwatched(PyObject *tensor) {
    for (Py_ssize_t i = 0; i < PyTuple_Size(shortcut(WATCHERS)); i++)
        if (!is_number(PyObject_CallNoArgs(PyTuple_GetItem(shortcut(WATCHERS), i)), false))
            return false;
    return is_number(PyObject_GetAttr(shortcut(FORWARD_AD), names[CURRENT_LEVEL]), -1) &&
           (is_number(PyObject_GetAttr(tensor, names[REQUIRES_GRAD]), false) ||
            (!PyErr_Occurred() &&
             is_number(PyObject_CallNoArgs(shortcut(IS_GRAD_ENABLED)), false)));
}

/* A sparse or a nested tensor, or one that a transform has wrapped, lacks one of these. */
static PyObject *view_of(PyObject *tensor) {
    PyObject *dtype = PyObject_GetAttr(tensor, names[DTYPE]);
    PyObject *descr = dtype ? PyDict_GetItemWithError(shortcut(DTYPES), dtype) : NULL;
    PyObject *address = descr ? PyObject_CallMethodObjArgs(tensor, names[DATA_PTR], NULL) : NULL;
    void *data = address ? PyLong_AsVoidPtr(address) : NULL;
    PyObject *shape = data ? PyObject_GetAttr(tensor, names[SHAPE]) : NULL;
    PyObject *strides = shape ? PyObject_CallMethodObjArgs(tensor, names[STRIDE], NULL) : NULL;
    PyObject *view = strides ? view_at(tensor, data, (PyArray_Descr *)descr, shape, strides) : NULL;
    Py_XDECREF(dtype);
    Py_XDECREF(address);
    Py_XDECREF(shape);
    Py_XDECREF(strides);
    return view;
}

bool has_plain_tensor_type(PyObject *object) {
    return shortcuts && PySequence_Contains(shortcut(TYPES), (PyObject *)Py_TYPE(object)) == 1;
}

PyArrayObject *plain_tensor_view(PyObject *object) {
    const bool is_plain = has_plain_tensor_type(object) && is_unwatched(object) &&
                          is_number(PyObject_GetAttr(object, names[IS_CPU]), true) &&
                          is_number(PyObject_CallMethodObjArgs(object, names[IS_NEG], NULL), false);
    PyObject *view = is_plain ? view_of(object) : NULL;
    PyErr_Clear();
    return (PyArrayObject *)view;
}

/* Autograd may have saved the old values, and must refuse to use the new ones for them. */
bool plain_tensor_commit(PyObject *tensor) {
    if (is_number(PyObject_CallMethodObjArgs(tensor, names[IS_INFERENCE], NULL), true))
        return true;
    PyObject *none = PyErr_Occurred()
                         ? NULL
                         : PyObject_CallFunctionObjArgs(shortcut(INCREMENT_VERSION), tensor, NULL);
    Py_XDECREF(none);
    return none != NULL;
}
