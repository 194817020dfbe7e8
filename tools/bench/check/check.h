/* Whether a kernel's results are right, by a sample of them. */
#ifndef TOOLS_BENCH_CHECK_CHECK_H
#define TOOLS_BENCH_CHECK_CHECK_H

#include "common/request.h"

/* `inputs` must come from data.h. A normalisation's result must hold its error bound. Otherwise
 * this finds wrong answers, not the last bit's errors. */
bool check_results(const request *asked, const void *const *inputs, void *const *outputs,
                   problem *why);

#endif
