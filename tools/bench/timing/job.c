/* Compiles a request in one of several ways, and calls the kernel as a user would. */
#include "bench/timing/job.h"

#include "bench/check/check.h"
#include "bench/timing/loosen.h"
#include "bench/timing/race.h"
#include "common/layout.h"

#include <math.h>
#include <string.h>

const char *kernel_kind_name(kernel_kind kind) {
    static const char *const names[] = {[KERNEL_EXACT] = "exact",
                                        [KERNEL_FLEXIBLE] = "flexible",
                                        [KERNEL_POLICY] = "policy",
                                        [KERNEL_WARM] = "warm"};
    return names[kind];
}

static request compile_as(kernel_kind kind, const workload *work) {
    if (kind == KERNEL_FLEXIBLE && !work->stated.is_flexible)
        return loosen(&work->asked);
    return kind == KERNEL_FLEXIBLE || kind == KERNEL_AS_STATED ? work->stated : work->asked;
}

static rj_status compile(const kernel_job *job, rj_kernel **kernel) {
    const request *asked = &job->compiled;
    return (job->is_prepared ? rj_prepare : rj_compile)(job->on->context, &asked->op, asked->inputs,
                                                        asked->input_count, &job->options, kernel);
}

static rj_status run_checked(const kernel_job *job) {
    const trial *on = job->on;
    return rj_kernel_run(job->kernel, on->inputs, on->asked->input_count, on->outputs,
                         on->asked->result.output_count, &job->run_options);
}

static rj_status run(const kernel_job *job) {
    const trial *on = job->on;
    if (job->run_options.threads > 1 || job->is_prepared || job->wants_scratch)
        return run_checked(job);
    if (job->function)
        job->function(on->inputs, on->outputs);
    else
        job->flexible_function(on->inputs, on->outputs, job->run_options.shape.at,
                               job->run_options.strides.at);
    return RJ_OK;
}

void call_kernel(const void *job) {
    run(job);
}

void call_cache(const void *job) {
    rj_kernel *kernel;
    compile(job, &kernel);
    rj_kernel_release(kernel);
}

kernel_job make_job(const trial *on, const workload *work, const configuration *chosen) {
    kernel_job job = {.on = on,
                      .is_prepared =
                          chosen->kernel == KERNEL_POLICY || chosen->kernel == KERNEL_WARM,
                      .compiled = compile_as(chosen->kernel, work),
                      .run_options = RJ_RUN_OPTIONS(.threads = chosen->threads)};
    job.compiled.input.byte_swapped = on->asked->input.byte_swapped;
    job.options =
        RJ_OPTIONS(.cpu = chosen->cpu, .flexible = job.compiled.is_flexible,
                   .out_strides = on->asked->out_strides, .candidate = (uint16_t)chosen->candidate,
                   .expected_calls = chosen->kernel == KERNEL_WARM ? UINT32_MAX : 0);
    return job;
}

/* A flexible kernel has too few axes for these to overfill a list. */
static rj_list strides_to_pass(const request *compiled, const request *asked) {
    rj_list all = {0};
    for (int i = 0; i < asked->input_count; i++) {
        all.set |= compiled->inputs[i].strides.set;
        for (int axis = 0; axis < compiled->inputs[i].strides.count; axis++)
            all.at[all.count++] = asked->inputs[i].strides.at[axis];
    }
    return all;
}

/* A flexible function checks nothing, so a checked call comes first. */
static bool set_up_call(kernel_job *job, problem *why) {
    const request *asked = job->on->asked;
    job->wants_scratch = request_selects(asked) && rj_kernel_scratch_size(job->kernel) > 0;
    job->function = rj_kernel_function(job->kernel);
    job->flexible_function = rj_kernel_flexible_function(job->kernel);
    if (job->function || job->is_prepared)
        return true;
    job->run_options.shape =
        asked->op.kind == RJ_BROADCAST ? asked->result.shape : asked->input.shape;
    job->run_options.strides = strides_to_pass(&job->compiled, asked);
    return succeeded(run_checked(job), why);
}

static uint64_t count_compiles(rj_context *context) {
    rj_cache_info info = RJ_CACHE_INFO();
    rj_context_cache_info(context, &info);
    return info.misses;
}

static bool run_and_check(const kernel_job *job, problem *why) {
    const trial *on = job->on;
    memset(on->output_span, 0xa5, on->output_bytes); /* so that no earlier result can pass */
    const void *inputs[MAX_INPUTS];
    memcpy(inputs, on->inputs, sizeof inputs);
    if (on->original) {
        memcpy(on->spans[0], on->original, on->span_bytes[0]);
        inputs[0] = on->original + span_of(&on->asked->input).origin;
    }
    return succeeded(run(job), why) && check_results(on->asked, inputs, on->outputs, why);
}

bool compile_and_check(kernel_job *job, double *compile_time, problem *why) {
    const trial *on = job->on;
    const uint64_t compiles = count_compiles(on->context);
    const double start = seconds_now();
    TRY(succeeded(compile(job, &job->kernel), why));
    const double elapsed = seconds_now() - start;
    *compile_time = count_compiles(on->context) > compiles ? elapsed : NAN;

    return set_up_call(job, why) && run_and_check(job, why);
}

bool candidate_exists(const kernel_job *job) {
    char *plan;
    const rj_status status =
        rj_dump(&job->compiled.op, job->compiled.inputs, job->compiled.input_count, &job->options,
                RJ_STAGE_PLAN, &plan, NULL);
    rj_free(plan);
    return status == RJ_OK;
}
