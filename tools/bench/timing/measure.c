/* Sets up one request's data and kernels, checks them, and races them against the roof. */
#include "bench/timing/measure.h"

#include "bench/check/meaning.h"
#include "bench/roof.h"
#include "bench/timing/race.h"
#include "bench/timing/regret.h"
#include "common/layout.h"

#include <math.h>
#include <unistd.h>

enum { MAX_ROOFS = 6 };

typedef struct {
    const trial *on;
    bool copies;
    int streams;
    int threads;
} roof_job;

static void call_roof(const void *user) {
    const roof_job *job = user;
    const trial *on = job->on;
    for (int i = 1; i < on->asked->input_count; i++)
        roof_pass(on->spans[i], on->span_bytes[i], on->output_span, 0, job->streams, job->threads);
    if (!job->copies) {
        roof_pass(on->spans[0], on->span_bytes[0], on->output_span, on->output_bytes, job->streams,
                  job->threads);
        return;
    }
    char *target = on->original ? on->spans[0] : on->output_span;
    roof_copy(on->spans[0], on->span_bytes[0], target, on->output_span + on->output_bytes - target,
              job->streams, job->threads);
}

/* Small work is quicker on one thread, which the kernel is free to choose too. */
static int list_roofs(const trial *on, int threads, roof_job roofs[MAX_ROOFS]) {
    static const int streams[] = {4, 1, 0};
    const bool copies = request_normalises(on->asked);
    const int ways = copies && !on->original ? 3 : 2;
    int count = 0;
    for (int i = 0; i < ways; i++)
        roofs[count++] = (roof_job){on, copies, streams[i], 1};
    for (int i = 0; threads > 1 && i < ways; i++)
        roofs[count++] = (roof_job){on, copies, streams[i], threads};
    return count;
}

static bool reads_other_data(const configuration *versus) {
    return versus->reads_noise || versus->reads_native;
}

static void time_jobs(const method *how, const kernel_job *tested, const kernel_job *versus,
                      measurement *found) {
    const trial *on = tested->on;
    const int threads = how->tested.threads;
    /* A rival that reads other data, or on other cores, must first fill the caches its own way. */
    const int warm_ups =
        how->has_versus && (reads_other_data(&how->versus) || how->versus.threads != threads) ? 4
                                                                                              : 0;
    roof_job roofs[MAX_ROOFS];
    contender contenders[MAX_ROOFS + 3];
    int count = list_roofs(on, threads, roofs);
    for (int i = 0; i < count; i++)
        contenders[i] = (contender){call_roof, &roofs[i], &found->roof_time, .warm_ups = warm_ups};
    contenders[count++] = (contender){call_kernel, tested, &found->time, .warm_ups = warm_ups};
    if (how->has_versus)
        contenders[count++] =
            (contender){call_kernel, versus, &found->versus_time, .warm_ups = warm_ups};
    if (how->times_cache_hit)
        contenders[count++] = (contender){call_cache, tested, .best = &found->cache_hit_time};
    race(contenders, count, how->seconds);
}

static bool place_input(trial *on, int input, data_kind data, mapping *memory, problem *why) {
    const rj_tensor *tensor = &on->asked->inputs[input];
    const span view = span_of(tensor);
    const size_t offset = input == 0 ? on->asked->offset * rj_dtype_size(tensor->dtype) : 0;
    TRY(reserve_memory(offset + view.bytes, memory, why));
    char *start = memory->data + offset;
    if (input == 0)
        fill_input(on->asked, data, start, view.bytes);
    else
        fill_operand(on->asked, input, start, view.bytes);
    if (input == 0 && on->asked->in_place) {
        on->original = start;
        start = (char *)on->outputs[0] - view.origin;
    }
    on->inputs[input] = start + view.origin;
    on->spans[input] = start;
    on->span_bytes[input] = view.bytes;
    return true;
}

static bool set_up(bench *self, const request *asked, data_kind data, trial *on, problem *why) {
    const double needed = bytes_moved(asked);
    const double memory = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    if (needed > memory)
        return fail(why, "it needs %.3g bytes, but the machine has %.3g", needed, memory);
    TRY(results_reserve(&self->outputs, asked, why));
    *on = (trial){asked, self->context, .outputs = self->outputs.at,
                  .output_span = self->outputs.memory.data, .output_bytes = results_size(asked)};
    for (int i = 0; i < asked->input_count; i++)
        TRY(place_input(on, i, data, &self->inputs[i], why));
    return true;
}

/* A flexible kernel's result is in C order, so its rival's must be too. */
static bool suit_flexible_kernel(request *asked, problem *why) {
    if (asked->in_place && asked->out_strides.set)
        return fail(why, "a flexible kernel works in place only on dense data in C order");
    asked->out_strides = (rj_list){0};
    return true;
}

bool bench_measure(bench *self, const workload *work, measurement *found, problem *why) {
    const configuration *rival = &self->how.versus;
    trial on = {0};
    request asked = work->asked;
    TRY(rival->kernel != KERNEL_FLEXIBLE || suit_flexible_kernel(&asked, why));
    TRY(can_check(&asked, why) && set_up(self, &asked, work->data, &on, why));
    request versus_asked = asked;
    versus_asked.input.byte_swapped &= !rival->reads_native;
    trial versus_on = on;
    versus_on.asked = &versus_asked;
    TRY(!reads_other_data(rival) ||
        place_input(&versus_on, 0, rival->reads_noise ? DATA_NOISE : work->data, &self->other_data,
                    why));
    *found = (measurement){.bytes = bytes_moved(&asked), .versus_time = NAN, .cache_hit_time = NAN};
    kernel_job tested = make_job(&on, work, &self->how.tested);
    kernel_job versus = make_job(&versus_on, work, rival);
    bool ok = compile_and_check(&tested, &found->compile_time, why) &&
              (!self->how.has_versus || compile_and_check(&versus, &(double){0}, why) ||
               fail_in(why, "--versus"));
    if (ok) {
        snprintf(found->form, sizeof found->form, "%s", rj_kernel_form(tested.kernel));
        found->code_bytes = (double)rj_kernel_code_size(tested.kernel);
        time_jobs(&self->how, &tested, &versus, found);
        ok = !self->how.finds_regret || find_regret(&tested, self->how.seconds, &found->over_best,
                                                    &found->best_candidate, why);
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
    for (int i = 0; i < MAX_INPUTS; i++)
        unmap(&self->inputs[i]);
    unmap(&self->other_data);
    unmap(&self->outputs.memory);
}
