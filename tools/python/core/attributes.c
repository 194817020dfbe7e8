/* Reads each argument's Python value into its field of the op. */
#include "attributes.h"

#include "dtypes.h"
#include "errors.h"
#include "shape/op/attribute.h"

#include <numpy/arrayscalars.h>

static bool is_normalization(const rj_op *op) {
    return rj_has_slices(op) && !rj_summarizes(op);
}

static bool read_integer(PyObject *value, parameter which, int64_t *integer) {
    if (which == ARG_SHAPE && value == Py_None) {
        *integer = RJ_UNKNOWN;
        return true;
    }
    if (!PyLong_CheckExact(value) &&
        (!PyIndex_Check(value) || (which == ARG_AXIS && PyBool_Check(value))))
        return fail(PyExc_TypeError, "%s has %R where an integer is needed", parameter_name(which),
                    value);
    int overflow;
    *integer = PyLong_AsLongLongAndOverflow(value, &overflow);
    if (overflow)
        return fail(PyExc_OverflowError, "%s has %R, which does not fit 64 bits",
                    parameter_name(which), value);
    return *integer != -1 || !PyErr_Occurred();
}

static bool read_tuple(PyObject *tuple, parameter which, rj_list *list) {
    const Py_ssize_t count = PyTuple_Size(tuple);
    if (count > RJ_MAX_RANK)
        return fail(PyExc_ValueError, "%s has %zd entries, but the most is %d",
                    parameter_name(which), count, RJ_MAX_RANK);
    list->count = (int32_t)count;
    for (Py_ssize_t i = 0; i < count; i++)
        if (!read_integer(PyTuple_GetItem(tuple, i), which, &list->at[i]))
            return false;
    return true;
}

static bool is_iterable(PyObject *value) {
    return PyType_GetSlot(Py_TYPE(value), Py_tp_iter) && !PyArray_IsZeroDim(value);
}

static bool read_list(PyObject *value, parameter which, axes_rule rule, rj_list *list) {
    if (!value)
        return true;
    list->set = true;
    if (rule != AXES_SINGLE && PyTuple_Check(value))
        return read_tuple(value, which, list);
    if (rule != AXES_ITERABLE || !is_iterable(value)) {
        list->count = 1;
        return read_integer(value, which, &list->at[0]);
    }
    PyObject *tuple = PySequence_Tuple(value);
    const bool ok = tuple && read_tuple(tuple, which, list);
    Py_XDECREF(tuple);
    return ok;
}

bool attributes_read_list(PyObject *value, parameter which, rj_list *list) {
    return value == Py_None || read_list(value, which, AXES_ITERABLE, list);
}

static bool read_truth(const arguments *bound, parameter which, bool *truth) {
    PyObject *value = argument(bound, which);
    if (!value)
        return true;
    int64_t integer = value == Py_True;
    if (PyArray_IsScalar(value, Bool))
        integer = PyObject_IsTrue(value);
    else if (!PyBool_Check(value) && !read_integer(value, which, &integer))
        return false;
    *truth |= integer != 0;
    return true;
}

static bool read_keepdims(const arguments *bound, rj_flag *keepdims) {
    bool truth = false;
    if (!read_truth(bound, ARG_KEEPDIMS, &truth))
        return false;
    if (argument(bound, ARG_KEEPDIMS))
        *keepdims = truth ? RJ_YES : RJ_NO;
    return true;
}

static bool read_real(const arguments *bound, parameter which, rj_real *real) {
    PyObject *value = argument(bound, which);
    if (!value)
        return true;
    if (!PyNumber_Check(value))
        return fail(PyExc_TypeError, "%s is %R, but must be a number", parameter_name(which),
                    value);
    *real = (rj_real)RJ_REAL(PyFloat_AsDouble(value));
    return real->value != -1 || !PyErr_Occurred();
}

static bool read_correction(const arguments *bound, rj_real *correction) {
    if (!read_real(bound, ARG_DDOF, correction))
        return false;
    if (correction->value != 0 && argument(bound, ARG_CORRECTION))
        return fail(PyExc_ValueError, "ddof is %R and correction is %R: give only one of them",
                    bound->at[ARG_DDOF], bound->at[ARG_CORRECTION]);
    return read_real(bound, ARG_CORRECTION, correction);
}

static bool read_dtype(const arguments *bound, parameter which, rj_dtype *dtype) {
    PyObject *value = argument(bound, which);
    return !value || dtype_read(value, parameter_name(which), dtype);
}

static const char *read_text(PyObject *value, parameter which) {
    if (!PyUnicode_Check(value)) {
        fail(PyExc_TypeError, "%s has %R where a name is needed", parameter_name(which), value);
        return NULL;
    }
    Py_ssize_t size;
    const char *text = PyUnicode_AsUTF8AndSize(value, &size);
    if (text && strlen(text) != (size_t)size) {
        fail(PyExc_ValueError, "%s has %R, with a null character", parameter_name(which), value);
        return NULL;
    }
    return text;
}

static bool read_dialect(PyObject *value, rj_dialect *dialect) {
    if (!value)
        return true;
    const char *name = read_text(value, ARG_DIALECT);
    return name && succeeded(rj_dialect_parse(name, dialect));
}

/* Every statistic that the library has, as a list in prose. */
static PyObject *statistic_names(void) {
    PyObject *names = PyUnicode_FromString(rj_stat_name(RJ_SUM));
    for (rj_stat stat = RJ_SUM + 1; names && rj_stat_name(stat); stat++)
        replace_reference(&names, PyUnicode_FromFormat("%U, %s", names, rj_stat_name(stat)));
    return names;
}

/* Whether it is a normalisation or a selection, which have functions of their own. */
static bool needs_whole_slices(const rj_op *op) {
    return op->kind != RJ_REDUCE && rj_has_slices(op);
}

static bool refuse_as_statistic(const rj_op *op) {
    char text[32];
    if (!succeeded(rj_op_format(&RJ_OP(.kind = op->kind), text, sizeof text)))
        return false;
    char *name = strchr(text, ':') + 1; /* as in "v1:softmax()" */
    name[strcspn(name, "(")] = '\0';
    return fail(unsupported_error,
                "stats has '%s', which is not supported here, since %s: call redjit.%s on an array "
                "that holds whole slices",
                name,
                is_normalization(op)
                    ? "it is a normalisation and no statistic"
                    : "it needs all of a slice at once, and no small state sums up a part",
                name);
}

static bool check_statistic(PyObject *name) {
    const char *text = PyUnicode_AsUTF8AndSize(name, NULL);
    rj_op op = RJ_OP();
    if (text && rj_op_parse(text, &op) == RJ_OK && op.kind == RJ_REDUCE)
        return true;
    if (needs_whole_slices(&op))
        return refuse_as_statistic(&op);
    PyObject *names = text ? statistic_names() : NULL;
    if (names)
        fail(PyExc_ValueError,
             "stats has %.80R, which is no statistic: the statistics are %U, the pairs var_mean, "
             "std_mean and min_max, and their nan forms such as nanmean",
             name, names);
    Py_XDECREF(names);
    return false;
}

/* The library's own message is about op text, which the caller did not write. */
static bool refuse_word(PyObject *word) {
    PyObject *comma = PyUnicode_FromString(",");
    PyObject *names = comma ? PyUnicode_Split(word, comma, -1) : NULL;
    Py_XDECREF(comma);
    bool all_known = names != NULL;
    for (Py_ssize_t i = 0; all_known && i < PyList_Size(names); i++)
        all_known = check_statistic(PyList_GetItem(names, i));
    Py_XDECREF(names);
    return all_known &&
           fail(PyExc_ValueError,
                "stats is %.200R, but no statistic may be repeated, and nan must come before "
                "every name or none",
                word);
}

/* rj_op_parse would take attributes in the text too, but in Python those are arguments. */
static bool read_word(PyObject *value, rj_op *op) {
    const char *word = read_text(value, ARG_STATS);
    if (!word)
        return false;
    if (rj_op_parse(word, op) != RJ_OK)
        return refuse_word(value);
    if (needs_whole_slices(op))
        return refuse_as_statistic(op);
    return rj_op_equal(op,
                       &RJ_OP(.kind = op->kind, .stats = op->stats, .skip_nan = op->skip_nan)) ||
           fail(PyExc_ValueError, "stats is %R: give the op's attributes as arguments", value);
}

/* A list that has more than plain statistics, such as var_mean or nanmax, reads as one word. */
static bool read_joined(PyObject *names, rj_op *op) {
    PyObject *comma = PyUnicode_FromString(",");
    PyObject *word = comma ? PyUnicode_Join(comma, names) : NULL;
    const bool ok = word && read_word(word, op);
    Py_XDECREF(comma);
    Py_XDECREF(word);
    return ok;
}

static bool read_names(PyObject *names, rj_op *op) {
    const Py_ssize_t count = PyTuple_Size(names);
    if (count > RJ_MAX_OUTPUTS)
        return fail(PyExc_ValueError, "stats has %zd entries, but the most is %d", count,
                    RJ_MAX_OUTPUTS);
    op->stats.count = (int32_t)count;
    bool is_plain = true;
    for (Py_ssize_t i = 0; i < count; i++) {
        const char *name = read_text(PyTuple_GetItem(names, i), ARG_STATS);
        if (!name)
            return false;
        is_plain &= rj_stat_parse(name, &op->stats.at[i]) == RJ_OK;
    }
    return is_plain || read_joined(names, op);
}

/* A list is copied, since another thread could change it. */
static bool read_stats(PyObject *value, rj_op *op) {
    if (!value)
        return true;
    if (!PyList_Check(value) && !PyTuple_Check(value))
        return read_word(value, op);
    PyObject *names = PySequence_Tuple(value);
    const bool ok = names && read_names(names, op);
    Py_XDECREF(names);
    return ok;
}

static bool refuse_mean(const arguments *bound) {
    return !argument(bound, ARG_MEAN) ||
           fail(unsupported_error, "mean= is not supported: leave it out, since redjit finds the "
                                   "mean in the same pass");
}

static bool read_normalization(const arguments *bound, rj_op *op) {
    return read_real(bound, ARG_EPS, &op->eps) && read_real(bound, ARG_SCALE, &op->scale) &&
           read_real(bound, ARG_P, &op->p) && read_truth(bound, ARG_RETURN_STATS, &op->with_stats);
}

/* redjit._quantiles has made `q` a list of floats. */
static bool read_selection(const arguments *bound, rj_op *op) {
    PyObject *q = bound->at[ARG_Q];
    if (!PyList_Check(q) || PyList_Size(q) > RJ_MAX_OUTPUTS)
        return fail(PyExc_TypeError, "q must be a list of up to %d floats", RJ_MAX_OUTPUTS);
    for (; op->q.count < PyList_Size(q); op->q.count++)
        op->q.at[op->q.count] = PyFloat_AsDouble(PyList_GetItem(q, op->q.count));
    const char *method = PyErr_Occurred() ? NULL : read_text(bound->at[ARG_METHOD], ARG_METHOD);
    return method && succeeded(rj_method_parse(method, &op->method));
}

bool attributes_read(const arguments *bound, axes_rule rule, rj_op *op) {
    return refuse_mean(bound) && read_stats(bound->at[ARG_STATS], op) &&
           read_list(argument(bound, ARG_AXIS), ARG_AXIS, rule, &op->axes) &&
           read_list(bound->at[ARG_REPS], ARG_REPS, AXES_ITERABLE, &op->multiples) &&
           read_keepdims(bound, &op->keepdims) && read_correction(bound, &op->correction) &&
           read_dtype(bound, ARG_DTYPE, &op->out_dtype) &&
           read_dtype(bound, ARG_INDEX_DTYPE, &op->index_dtype) &&
           read_dialect(argument(bound, ARG_DIALECT), &op->dialect) &&
           read_truth(bound, ARG_SKIP_NAN, &op->skip_nan) &&
           read_truth(bound, ARG_NOOP_WITH_EMPTY_AXES, &op->noop_with_empty_axes) &&
           read_truth(bound, ARG_SELECT_LAST_INDEX, &op->last_index) &&
           (!is_normalization(op) || read_normalization(bound, op)) &&
           (!rj_is_selection(op) || read_selection(bound, op));
}
