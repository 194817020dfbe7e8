/* Each normalisation by its textbook formula, and the bounds that docs/numerics.md gives it. A
 * slice is added up in binary128, and each element is then worked out to 64 bits or more. */
#ifndef RJ_TESTS_NORM_REFERENCE_H
#define RJ_TESTS_NORM_REFERENCE_H

#include "tests/support/element.h"

typedef struct {
    long double value;
    long double error; /* the most by which a kernel may miss it */
    bool may_be_zero;
    bool may_be_nan;
} norm_result;

typedef struct {
    const rj_op *op;
    rj_dtype dtype;
    quad centre;         /* what is taken off each element: the mean, the peak or 0 */
    long double spread;  /* before eps: the deviation, the root mean square or the length */
    long double divisor; /* for log_softmax, its log */
} norm_slice;

/* `values` are those that the statistics use, so without those masked out or skipped. */
norm_slice norm_slice_of(const rj_op *op, rj_dtype dtype, const quad *values, int64_t count);

/* Of an element that is not masked out. */
norm_result norm_element(const norm_slice *slice, quad x, long double weight, long double bias,
                         rj_dtype result);
norm_result norm_masked_element(const rj_op *op);
/* Of output 1 or 2, under with_stats. `result` is the type of output 0. */
norm_result norm_statistic(const norm_slice *slice, int output, rj_dtype result);

bool norm_admits(const norm_result *exact, rj_dtype result, long double got);

#endif
