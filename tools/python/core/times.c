/* Converts between NumPy's time types and their names in an op. */
#include "times.h"

bool times_name(PyArray_Descr *time, char name[RJ_TIME_TYPE_SIZE]) {
    memset(name, 0, RJ_TIME_TYPE_SIZE);
    if (!time)
        return true;
    PyObject *text = PyObject_Str((PyObject *)time);
    const char *characters = text ? PyUnicode_AsUTF8AndSize(text, NULL) : NULL;
    if (characters)
        snprintf(name, RJ_TIME_TYPE_SIZE, "%s", characters);
    Py_XDECREF(text);
    return characters != NULL;
}

bool times_of_op(const rj_op *op, PyArray_Descr **time) {
    *time = NULL;
    if (!op->time_type[0])
        return true;
    PyObject *name = PyUnicode_FromString(op->time_type);
    const bool ok = name && PyArray_DescrConverter(name, time);
    Py_XDECREF(name);
    return ok;
}

bool times_in_result(const rj_op *op, int index) {
    const rj_stat stat = op->stats.at[index];
    return op->kind != RJ_REDUCE || (stat != RJ_ARGMIN && stat != RJ_ARGMAX && stat != RJ_COUNT);
}
