/* The names of the parameters, and the binding of a call to them. */
#include "arguments.h"

#include "errors.h"

static const char *const names[ARG_COUNT] = {
    [ARG_A] = "a",
    [ARG_X] = "x",
    [ARG_CAPITAL_A] = "A",
    [ARG_STATS] = "stats",
    [ARG_AXIS] = "axis",
    [ARG_REPS] = "reps",
    [ARG_DTYPE] = "dtype",
    [ARG_INDEX_DTYPE] = "index_dtype",
    [ARG_OUT] = "out",
    [ARG_KEEPDIMS] = "keepdims",
    [ARG_DDOF] = "ddof",
    [ARG_CORRECTION] = "correction",
    [ARG_ORD] = "ord",
    [ARG_SKIP_NAN] = "skip_nan",
    [ARG_DIALECT] = "dialect",
    [ARG_NOOP_WITH_EMPTY_AXES] = "noop_with_empty_axes",
    [ARG_SELECT_LAST_INDEX] = "select_last_index",
    [ARG_INITIAL] = "initial",
    [ARG_WHERE] = "where",
    [ARG_WEIGHTS] = "weights",
    [ARG_MEAN] = "mean",
    [ARG_SHAPE] = "shape",
    [ARG_OFFSET] = "offset",
    [ARG_WEIGHT] = "weight",
    [ARG_BIAS] = "bias",
    [ARG_EPS] = "eps",
    [ARG_SCALE] = "scale",
    [ARG_P] = "p",
    [ARG_RETURN_STATS] = "return_stats",
    [ARG_Q] = "q",
    [ARG_METHOD] = "method",
};

static PyObject *interned[ARG_COUNT];

bool arguments_init(void) {
    for (int which = ARG_END + 1; which < ARG_COUNT; which++)
        if (!(interned[which] = PyUnicode_InternFromString(names[which])))
            return false;
    return true;
}

const char *parameter_name(parameter which) {
    return names[which];
}

/* Keywords that were written in source code are interned, so the first loop finds them. */
static parameter find(const signature *takes, PyObject *keyword) {
    const parameter *which;
    for (which = takes->parameters; *which; which++)
        if (interned[*which] == keyword)
            return *which;
    for (which = takes->parameters; *which; which++)
        if (PyUnicode_CompareWithASCIIString(keyword, names[*which]) == 0)
            break;
    return *which;
}

static bool begin(const char *function, const signature *takes, Py_ssize_t count,
                  arguments *bound) {
    *bound = (arguments){0};
    return count <= takes->positional ||
           fail(PyExc_TypeError, "%s() takes at most %d positional arguments, but got %zd",
                function, takes->positional, count);
}

static bool bind_keyword(const char *function, const signature *takes, PyObject *keyword,
                         PyObject *value, arguments *bound) {
    const parameter which = find(takes, keyword);
    if (!which)
        return fail(PyExc_TypeError, "%s() got an unexpected keyword argument %R", function,
                    keyword);
    if (bound->at[which])
        return fail(PyExc_TypeError, "%s() got multiple values for argument %R", function, keyword);
    bound->at[which] = value;
    return true;
}

static bool check_required(const char *function, const signature *takes, const arguments *bound) {
    for (int i = 0; i < takes->required; i++)
        if (!bound->at[takes->parameters[i]])
            return fail(PyExc_TypeError, "%s() is missing its argument '%s'", function,
                        names[takes->parameters[i]]);
    return true;
}

bool arguments_bind(const char *function, const signature *takes, PyObject *const *values,
                    Py_ssize_t count, PyObject *keywords, arguments *bound) {
    if (!begin(function, takes, count, bound))
        return false;
    for (Py_ssize_t i = 0; i < count; i++)
        bound->at[takes->parameters[i]] = values[i];
    const Py_ssize_t keyword_count = keywords ? PyTuple_Size(keywords) : 0;
    for (Py_ssize_t i = 0; i < keyword_count; i++)
        if (!bind_keyword(function, takes, PyTuple_GetItem(keywords, i), values[count + i], bound))
            return false;
    return check_required(function, takes, bound);
}

bool arguments_bind_packed(const char *function, const signature *takes, PyObject *values,
                           PyObject *keywords, arguments *bound) {
    const Py_ssize_t count = PyTuple_Size(values);
    if (!begin(function, takes, count, bound))
        return false;
    for (Py_ssize_t i = 0; i < count; i++)
        bound->at[takes->parameters[i]] = PyTuple_GetItem(values, i);
    PyObject *keyword, *value;
    for (Py_ssize_t at = 0; keywords && PyDict_Next(keywords, &at, &keyword, &value);)
        if (!bind_keyword(function, takes, keyword, value, bound))
            return false;
    return check_required(function, takes, bound);
}
