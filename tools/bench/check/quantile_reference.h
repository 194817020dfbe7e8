/* Medians and quantiles from a sorted copy of the slice. */
#ifndef TOOLS_BENCH_CHECK_QUANTILE_REFERENCE_H
#define TOOLS_BENCH_CHECK_QUANTILE_REFERENCE_H

#include "bench/check/reference.h"

/* One expectation for each output. It fails only for want of memory. */
bool expect_quantiles(const request *asked, const slice *part, expectation *expected, problem *why);

#endif
