/* Runs a prepared request, from finding memory for its results to handing them over. */
#ifndef REDJIT_PYTHON_RUN_H
#define REDJIT_PYTHON_RUN_H

#include "memo.h"
#include "operand.h"

typedef struct {
    PyObject *out;        /* or NULL */
    bool as_tuple;        /* even if there is one result */
    bool refuses_all_nan; /* an index of -1 is an error */
} delivery;

/* The most threads that a call uses; 0: the library's default. */
extern int32_t thread_limit;

PyObject *run_prepared(const prepared *request, const rj_op *op, const operand *input,
                       delivery how);
/* Prepares, then runs. */
PyObject *run_op(const rj_op *op, const operand *input, delivery how);

#endif
