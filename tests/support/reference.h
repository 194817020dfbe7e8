/* Each statistic by its textbook formula: in binary128, with exact integers and rationals. */
#ifndef RJ_TESTS_REFERENCE_H
#define RJ_TESTS_REFERENCE_H

#include "tests/support/element.h"

/* The values that a statistic uses, so without those masked out or skipped. NaT is NaN here. */
typedef struct {
    const rj_op *op;
    rj_dtype dtype;
    int64_t count;
    const quad *values;
    const int64_t *positions; /* of each value in the whole slice */
    const quad *weights;      /* of each value, or NULL */
    rj_dtype weight_dtype;
} slice_values;

typedef struct {
    quad value;
    /* What the bound is relative to: S for most, the weighted mean of abs(x) for logsumexp, and the
     * number of factors for prod. */
    quad scale;
    quad sum; /* of log_sum, before the log */
} exact_result;

/* Only a result that wraps, is truncated or is quantised depends on `result`. */
exact_result reference(rj_stat stat, const slice_values *slice, rj_dtype result);

#endif
