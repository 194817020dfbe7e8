/* Runs a prepared request, from finding memory for its results to handing them over. */
#ifndef REDJIT_PYTHON_RUN_H
#define REDJIT_PYTHON_RUN_H

#include "memo.h"
#include "operands.h"

typedef struct {
    PyObject *out;     /* or NULL */
    bool as_tuple;     /* even if there is one result */
    bool swaps_result; /* the kernel leaves its one result in the other byte order */
    /* The message of the ValueError that an index of -1 raises, or NULL if it may stand. */
    const char *no_index;
} delivery;

/* The most threads that a call uses; 0: the library's default. */
extern _Atomic int32_t thread_limit;

/* Runs a kernel that writes results of that layout, into arrays that are ready for it. */
bool run_into(const rj_kernel *kernel, const result_layout *layout, const operands *inputs,
              PyArrayObject **results, bool swaps_result);
/* Finds those arrays, runs, and hands the results over. */
PyObject *run_kernel(const rj_kernel *kernel, const result_layout *layout, const rj_op *op,
                     const operands *inputs, delivery how);
/* Prepares, then runs. */
PyObject *run_op(const rj_op *op, const operands *inputs, delivery how);

#endif
