/* Compiles a request, checks its results, and times it beside the roof. */
#ifndef TOOLS_BENCH_TIMING_MEASURE_H
#define TOOLS_BENCH_TIMING_MEASURE_H

#include "bench/timing/job.h"
#include "common/results.h"

typedef struct {
    configuration tested;
    bool has_versus;
    configuration versus;
    bool times_cache_hit;
    bool finds_regret;
    double seconds; /* of timing, for each request */
} method;

/* Times are in seconds. What was not measured is NaN. */
typedef struct {
    char form[32];
    double bytes; /* of the inputs' spans and of the outputs */
    double code_bytes;
    double time;
    double roof_time;
    double compile_time; /* NaN if an earlier request had the same kernel */
    double versus_time;
    double cache_hit_time;
    double over_best;      /* the kernel's time over that of the fastest candidate, */
    double best_candidate; /* which is this one */
} measurement;

/* What lasts from one request to the next. */
typedef struct {
    method how;
    rj_context *context;
    mapping inputs[MAX_INPUTS];
    mapping other_data; /* for --versus noise or native */
    results outputs;
} bench;

/* Close the bench even if this fails. */
bool bench_open(bench *self, const method *how, problem *why);
bool bench_measure(bench *self, const workload *work, measurement *found, problem *why);
void bench_close(bench *self);

#endif
