/* Asks Python whether the input is lazy, and passes the arguments on by name. */
#include "lazy.h"

#include "foreign.h"
#include "plain_tensor.h"

/* All but the array. */
static PyObject *keywords_of(const signature *takes, const arguments *bound) {
    PyObject *keywords = PyDict_New();
    for (const parameter *which = takes->parameters + 1; keywords && *which; which++)
        if (argument(bound, *which) &&
            PyDict_SetItemString(keywords, parameter_name(*which), bound->at[*which]) < 0)
            Py_CLEAR(keywords);
    return keywords;
}

bool lazy_takes_call(const char *function, const signature *takes, const arguments *bound,
                     PyObject **answer) {
    PyObject *data = bound->at[takes->parameters[0]];
    if (PyArray_CheckExact(data) || has_plain_tensor_type(data) || argument(bound, ARG_MEAN))
        return false;
    PyObject *chunked = foreign_call("chunked_array_of", data, NULL);
    if (chunked == Py_None) {
        Py_DECREF(chunked);
        return false;
    }
    PyObject *keywords = chunked ? keywords_of(takes, bound) : NULL;
    PyObject *call = keywords ? Py_BuildValue("sN", function, keywords) : NULL;
    *answer = call ? foreign_call("compute_by_chunks", chunked, call) : NULL;
    Py_XDECREF(chunked);
    Py_XDECREF(call);
    return true;
}
