/* Statistics by their textbook formulas, totalled in long double. */
#ifndef TOOLS_BENCH_CHECK_REFERENCE_H
#define TOOLS_BENCH_CHECK_REFERENCE_H

#include "bench/check/slice.h"

typedef struct {
    long double value;
    long double scale; /* what a rounding error is in proportion to; 0: the value is exact */
    bool wraps;        /* an integer total, so that an integer result is the low bits of `bits` */
    uint64_t bits;
    long double least_size; /* its ulps are those of a value at least this large */
} expectation;

/* One expectation for each statistic of the request, whose correction must be set. */
void expect_statistics(const request *asked, const slice *part, expectation *expected);

#endif
