/* Normalisations by their textbook formulas in long double, with the library's error bounds. */
#ifndef TOOLS_BENCH_CHECK_NORM_REFERENCE_H
#define TOOLS_BENCH_CHECK_NORM_REFERENCE_H

#include "bench/check/reference.h"

/* What normalises one slice. A norm's result is (x - centre) / divisor. A softmax takes off the
 * centre, applies the scale, and divides the exponential by the divisor. */
typedef struct {
    const request *asked;
    long double shift; /* the centre is this element plus the rest, to keep more digits */
    long double rest;
    long double divisor;
    expectation stats[2]; /* the outputs after the result */
} normaliser;

typedef struct {
    long double value;
    long double allowed; /* the error */
} bounded;

normaliser find_normaliser(const request *asked, const slice *part);
/* `at` has the element's place in each input. */
bounded expect_element(const normaliser *by, const slice *part, const int64_t *at);

#endif
