/* Sets up one request's data and kernels, checks them, and races them against the roof. */
#include "bench/measure.h"

#include "bench/check.h"
#include "bench/data.h"
#include "bench/loosen.h"
#include "bench/meaning.h"
#include "bench/race.h"
#include "bench/roof.h"
#include "common/layout.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

/* A request with its data in place. */
typedef struct {
    const request *asked;
    rj_context *context;
    const void *input;
    const char *span;
    size_t span_bytes;
    void *const *outputs;
    size_t output_bytes;
} trial;

typedef struct {
    const trial *on;
    request compiled;
    rj_options options;
    rj_run_options run_options;
    rj_kernel *kernel;
    rj_function function;
    rj_flexible_function flexible_function;
    bool is_prepared; /* and so has neither function */
} kernel_job;

typedef struct {
    const trial *on;
    int streams;
    int threads;
} roof_job;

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
    return (job->is_prepared ? rj_prepare : rj_compile)(job->on->context, &asked->op, &asked->input,
                                                        1, &job->options, kernel);
}

static rj_status run_checked(const kernel_job *job) {
    const trial *on = job->on;
    return rj_kernel_run(job->kernel, &on->input, 1, on->outputs, on->asked->result.output_count,
                         &job->run_options);
}

static rj_status run(const kernel_job *job) {
    const trial *on = job->on;
    if (job->run_options.threads > 1 || job->is_prepared)
        return run_checked(job);
    if (job->function)
        job->function(&on->input, on->outputs);
    else
        job->flexible_function(&on->input, on->outputs, job->run_options.shape.at,
                               job->run_options.strides.at);
    return RJ_OK;
}

static void call_kernel(const void *job) {
    run(job);
}

static void call_cache(const void *job) {
    rj_kernel *kernel;
    compile(job, &kernel);
    rj_kernel_release(kernel);
}

static void call_roof(const void *user) {
    const roof_job *job = user;
    const trial *on = job->on;
    roof_pass(on->span, on->span_bytes, on->outputs[0], on->output_bytes, job->streams,
              job->threads);
}

static kernel_job make_job(const trial *on, const workload *work, const configuration *chosen) {
    kernel_job job = {.on = on,
                      .is_prepared =
                          chosen->kernel == KERNEL_POLICY || chosen->kernel == KERNEL_WARM,
                      .compiled = compile_as(chosen->kernel, work),
                      .run_options = RJ_RUN_OPTIONS(.threads = chosen->threads)};
    job.options = RJ_OPTIONS(.cpu = chosen->cpu, .flexible = job.compiled.is_flexible,
                             .expected_calls = chosen->kernel == KERNEL_WARM ? UINT32_MAX : 0);
    return job;
}

/* A flexible function checks nothing, so a checked call comes first. */
static bool set_up_call(kernel_job *job, problem *why) {
    const request *asked = job->on->asked;
    job->function = rj_kernel_function(job->kernel);
    job->flexible_function = rj_kernel_flexible_function(job->kernel);
    if (job->function || job->is_prepared)
        return true;
    job->run_options.shape =
        asked->op.kind == RJ_BROADCAST ? asked->result.shape : asked->input.shape;
    if (job->compiled.input.strides.set)
        job->run_options.strides = asked->input.strides;
    return succeeded(run_checked(job), why);
}

static uint64_t count_compiles(rj_context *context) {
    rj_cache_info info = RJ_CACHE_INFO();
    rj_context_cache_info(context, &info);
    return info.misses;
}

static bool compile_and_check(kernel_job *job, double *compile_time, problem *why) {
    const trial *on = job->on;
    const uint64_t compiles = count_compiles(on->context);
    const double start = seconds_now();
    TRY(succeeded(compile(job, &job->kernel), why));
    const double elapsed = seconds_now() - start;
    *compile_time = count_compiles(on->context) > compiles ? elapsed : NAN;

    TRY(set_up_call(job, why));
    memset(on->outputs[0], 0xa5, on->output_bytes); /* so that no earlier result can pass */
    return succeeded(run(job), why) && check_results(on->asked, on->input, on->outputs, why);
}

static void time_jobs(const method *how, const kernel_job *tested, const kernel_job *versus,
                      measurement *found) {
    const trial *on = tested->on;
    const int threads = how->tested.threads;
    /* Small work is quicker on one thread, which the kernel is free to choose too. */
    const roof_job roofs[] = {{on, 1, threads}, {on, 4, threads}, {on, 1, 1}, {on, 4, 1}};
    contender contenders[COUNT_OF(roofs) + 3];
    int count = 0;
    for (int i = threads > 1 ? 3 : 1; i >= 0; i--)
        contenders[count++] = (contender){call_roof, &roofs[i], .best = &found->roof_time};
    contenders[count++] = (contender){call_kernel, tested, .best = &found->time};
    if (how->has_versus)
        contenders[count++] = (contender){call_kernel, versus, .best = &found->versus_time};
    if (how->times_cache_hit)
        contenders[count++] = (contender){call_cache, tested, .best = &found->cache_hit_time};
    race(contenders, count, how->seconds);
}

static bool set_up(bench *self, const request *asked, trial *on, problem *why) {
    const span view = span_of(&asked->input);
    const size_t offset = asked->offset * rj_dtype_size(asked->input.dtype);
    const size_t output_bytes = results_size(&asked->result);
    const double needed = (double)view.bytes + (double)output_bytes;
    const double memory = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    if (needed > memory)
        return fail(why, "it needs %.3g bytes, but the machine has %.3g", needed, memory);
    TRY(reserve_memory(offset + view.bytes, &self->input, why));
    TRY(results_reserve(&self->outputs, &asked->result, why));

    char *start = self->input.data + offset;
    fill_input(asked, start, view.bytes);
    *on = (trial){asked,      self->context,    start + view.origin, start,
                  view.bytes, self->outputs.at, output_bytes};
    return true;
}

bool bench_measure(bench *self, const workload *work, measurement *found, problem *why) {
    const request *asked = &work->asked;
    trial on = {0};
    TRY(can_check(asked, why) && set_up(self, asked, &on, why));
    *found = (measurement){.bytes = (double)(on.span_bytes + on.output_bytes),
                           .versus_time = NAN,
                           .cache_hit_time = NAN};
    kernel_job tested = make_job(&on, work, &self->how.tested);
    kernel_job versus = make_job(&on, work, &self->how.versus);
    const bool ok = compile_and_check(&tested, &found->compile_time, why) &&
                    (!self->how.has_versus || compile_and_check(&versus, &(double){0}, why) ||
                     fail_in(why, "--versus"));
    if (ok) {
        snprintf(found->form, sizeof found->form, "%s", rj_kernel_form(tested.kernel));
        found->code_bytes = (double)rj_kernel_code_size(tested.kernel);
        time_jobs(&self->how, &tested, &versus, found);
    }
    rj_kernel_release(tested.kernel);
    rj_kernel_release(versus.kernel);
    return ok;
}

bool bench_open(bench *self, const method *how, problem *why) {
    *self = (bench){.how = *how};
    TRY(succeeded(rj_context_create(NULL, &self->context), why));

    /* LLVM starts up in a process's first compile, which no request should pay for. */
    const rj_op op = RJ_OP(.stats = RJ_STATS(RJ_SUM));
    const rj_tensor input = RJ_TENSOR(.dtype = RJ_F32, .shape = RJ_DIMS(37));
    rj_kernel *kernel;
    TRY(succeeded(
        rj_compile(self->context, &op, &input, 1, &RJ_OPTIONS(.cpu = how->tested.cpu), &kernel),
        why));
    rj_kernel_release(kernel);
    return true;
}

void bench_close(bench *self) {
    rj_context_destroy(self->context);
    unmap(&self->input);
    unmap(&self->outputs.memory);
}
