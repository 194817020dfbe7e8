/* Binds a vectorcall's arguments to parameters, without building a tuple or a dict. */
#ifndef REDJIT_PYTHON_ARGUMENTS_H
#define REDJIT_PYTHON_ARGUMENTS_H

#include "api.h"

typedef enum {
    ARG_END,
    ARG_A,
    ARG_X,
    ARG_CAPITAL_A,
    ARG_STATS,
    ARG_AXIS,
    ARG_REPS,
    ARG_DTYPE,
    ARG_INDEX_DTYPE,
    ARG_OUT,
    ARG_KEEPDIMS,
    ARG_DDOF,
    ARG_CORRECTION,
    ARG_ORD,
    ARG_SKIP_NAN,
    ARG_DIALECT,
    ARG_NOOP_WITH_EMPTY_AXES,
    ARG_SELECT_LAST_INDEX,
    ARG_INITIAL,
    ARG_WHERE,
    ARG_WEIGHTS,
    ARG_MEAN,
    ARG_SHAPE,
    ARG_OFFSET,
    ARG_WEIGHT,
    ARG_BIAS,
    ARG_EPS,
    ARG_SCALE,
    ARG_P,
    ARG_RETURN_STATS,
    ARG_Q,
    ARG_METHOD,
    ARG_COUNT
} parameter;

/* The parameters that state a reduction, in the order of reduce. */
#define REQUEST_PARAMETERS                                                                \
    ARG_STATS, ARG_AXIS, ARG_KEEPDIMS, ARG_CORRECTION, ARG_DDOF, ARG_DTYPE, ARG_SKIP_NAN, \
        ARG_DIALECT, ARG_NOOP_WITH_EMPTY_AXES, ARG_SELECT_LAST_INDEX, ARG_INDEX_DTYPE

typedef struct {
    int required;   /* how many of the first parameters must be given */
    int positional; /* how many may be given by position */
    parameter parameters[ARG_COUNT];
} signature;

/* Borrowed; NULL for an argument that was omitted. */
typedef struct {
    PyObject *at[ARG_COUNT];
} arguments;

bool arguments_init(void);
const char *parameter_name(parameter which);
bool arguments_bind(const char *function, const signature *takes, PyObject *const *values,
                    Py_ssize_t count, PyObject *keywords, arguments *bound);
/* The same for a tuple, and a dict or NULL. */
bool arguments_bind_packed(const char *function, const signature *takes, PyObject *values,
                           PyObject *keywords, arguments *bound);

/* NULL if the argument was omitted, or is None. */
static inline PyObject *argument(const arguments *bound, parameter which) {
    return bound->at[which] == Py_None ? NULL : bound->at[which];
}

#endif
