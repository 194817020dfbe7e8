/* One kernel of a request, compiled, checked and ready to be timed. */
#ifndef TOOLS_BENCH_TIMING_JOB_H
#define TOOLS_BENCH_TIMING_JOB_H

#include "bench/workloads/workload.h"

/* compile_as in job.c says how each is made. */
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
    int candidate;
    bool reads_noise;  /* whatever data the workload has */
    bool reads_native; /* whatever byte order it has */
} configuration;

/* A request with its data in place. */
typedef struct {
    const request *asked;
    rj_context *context;
    const void *inputs[MAX_INPUTS];
    char *spans[MAX_INPUTS];
    size_t span_bytes[MAX_INPUTS];
    void *const *outputs;
    char *output_span; /* of them all */
    size_t output_bytes;
    const char *original; /* in place: a copy of the data's span, which the kernel overwrites */
} trial;

typedef struct {
    const trial *on;
    request compiled;
    rj_options options;
    rj_run_options run_options;
    rj_kernel *kernel;
    rj_function function;
    rj_flexible_function flexible_function;
    bool is_prepared;   /* and so has neither function */
    bool wants_scratch; /* to select in fewer passes than a function, which has none */
} kernel_job;

/* The caller releases the kernel that compile_and_check gives it, even if that fails. */
kernel_job make_job(const trial *on, const workload *work, const configuration *chosen);
/* `compile_time` is NaN if the kernel was in the cache. */
bool compile_and_check(kernel_job *job, double *compile_time, problem *why);
/* Whether the request has the job's candidate. */
bool candidate_exists(const kernel_job *job);

/* For a race: runs the kernel, or looks it up in the cache. */
void call_kernel(const void *job);
void call_cache(const void *job);

#endif
