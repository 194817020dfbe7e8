/* How much faster than the search's choice the best of all its candidates runs. */
#ifndef TOOLS_BENCH_TIMING_REGRET_H
#define TOOLS_BENCH_TIMING_REGRET_H

#include "bench/timing/job.h"

/* Gives the job's time over that of the fastest candidate, and that candidate. Both are NaN if the
 * request has no other. Each of two races takes about `seconds`. */
bool find_regret(const kernel_job *chosen, double seconds, double *over_best, double *best,
                 problem *why);

#endif
