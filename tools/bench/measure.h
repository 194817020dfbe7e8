/* Compiles a request, checks its results, and times it beside the roof. */
#ifndef TOOLS_BENCH_MEASURE_H
#define TOOLS_BENCH_MEASURE_H

#include "bench/workload.h"
#include "common/results.h"

/* compile_as in measure.c says how each is made. */
typedef enum {
    KERNEL_AS_STATED, /* flexible if the request has a ?, and otherwise exact */
    KERNEL_EXACT,
    KERNEL_FLEXIBLE,
    KERNEL_POLICY, /* the one that rj_run picks at first, */
    KERNEL_WARM    /* and once the request has come very often */
} kernel_kind;

/* For reports. NULL for KERNEL_AS_STATED. */
const char *kernel_kind_name(kernel_kind kind);

typedef struct {
    const char *cpu; /* NULL: native */
    int threads;
    kernel_kind kernel;
} configuration;

typedef struct {
    configuration tested;
    bool has_versus;
    configuration versus;
    bool times_cache_hit;
    double seconds; /* of timing, for each request */
} method;

/* Times are in seconds. What was not measured is NaN. */
typedef struct {
    char form[32];
    double bytes; /* of the input's span and of the outputs */
    double code_bytes;
    double time;
    double roof_time;
    double compile_time; /* NaN if an earlier request had the same kernel */
    double versus_time;
    double cache_hit_time;
} measurement;

/* What lasts from one request to the next. */
typedef struct {
    method how;
    rj_context *context;
    mapping input;
    results outputs;
} bench;

/* Close the bench even if this fails. */
bool bench_open(bench *self, const method *how, problem *why);
bool bench_measure(bench *self, const workload *work, measurement *found, problem *why);
void bench_close(bench *self);

#endif
