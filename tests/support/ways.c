#include "tests/support/ways.h"

#include "tests/support/check.h"
#include "tests/support/draw.h"
#include "tests/support/run.h"

#include <string.h>

enum { MOST_THREADS = 40, UNUSED_SCRATCH = 0xfd, SCRATCH_WATCHED = 256 };

way_counts ways_run;

typedef enum { BY_FUNCTION, BY_SHUFFLED_TASKS, BY_DEFAULT_THREADS, BY_RJ_RUN } runner;

typedef struct {
    sweep_case *c;
    const rj_kernel *kernel;
    const char *kernel_name;
    uint64_t digest; /* of the run that was checked */
} runs;

/* One task after another, in any order. A task that reads what another has overwritten then fails
 * every time, and not only if it loses a race. */
static void shuffle_tasks(void *user, int64_t count, rj_task task, void *work) {
    sweep_case *c = user;
    int order[MOST_THREADS];
    const bool is_few = count <= MOST_THREADS;
    random_order(&c->rng, is_few ? (int)count : 0, order);
    for (int64_t i = 0; i < count; i++)
        task(work, is_few ? order[i] : count - 1 - i);
    ways_run.on_threads++;
    ways_run.in_place_on_threads += c->trial.is_in_place;
}

static bool run_shuffled(sweep_case *c, const rj_kernel *kernel) {
    const int64_t most = random_one_in(&c->rng, 2) ? 4 : MOST_THREADS;
    guarded_buffer scratch = buffer_make(rj_kernel_scratch_size(kernel));
    const size_t watched = scratch.size < SCRATCH_WATCHED ? scratch.size : SCRATCH_WATCHED;
    scratch.data = scratch.pages + scratch.pages_size - scratch.size;
    memset(scratch.data, UNUSED_SCRATCH, watched);
    const uint64_t unused = hash_bytes(0, scratch.data, watched);
    const bool ran =
        run_kernel(&c->trial, kernel,
                   &RJ_RUN_OPTIONS(.threads = (int32_t)random_between(&c->rng, 2, most),
                                   .parallel_for = shuffle_tasks, .user = c,
                                   .scratch = scratch.data, .scratch_size = scratch.size));
    ways_run.in_chunks += hash_bytes(0, scratch.data, watched) != unused;
    buffer_free(&scratch);
    return ran;
}

static bool run(const runs *r, runner by, bool is_in_place, guard_side side) {
    trial *t = &r->c->trial;
    t->is_in_place = is_in_place;
    t->flexible_function = rj_kernel_flexible_function(r->kernel);
    ways_run.in_place += is_in_place;
    trial_place(t, side, 0);
    if (by == BY_SHUFFLED_TASKS)
        return run_shuffled(r->c, r->kernel);
    if (by == BY_RJ_RUN)
        return run_by_policy(t, r->c->context, NULL);
    if (by == BY_FUNCTION && (t->flexible_function || rj_kernel_function(r->kernel)))
        return run_function(t, rj_kernel_function(r->kernel));
    return run_kernel(t, r->kernel, &RJ_RUN_OPTIONS(.threads = by == BY_FUNCTION ? 1 : 2));
}

/* Bits that differ are mostly wrong too, and the reference then says where. */
static bool repeats_bits(const runs *r, runner by, bool is_in_place, guard_side side) {
    static const char *const names[] = {"one thread", "shuffled tasks", "two threads", "rj_run"};
    trial *t = &r->c->trial;
    if (run(r, by, is_in_place, side) && check_gaps(t)) {
        if (trial_digest(t) == r->digest)
            return true;
        if (check_outputs(t))
            trial_fail(t, "the bits differ, within the bounds");
    }
    char cause[sizeof t->failure];
    memcpy(cause, t->failure, sizeof cause);
    return trial_fail(t, "a first run was right, but not the %s's by %s: %s", r->kernel_name,
                      names[by], cause);
}

static bool all_repeat_bits(const runs *r, runner last) {
    const bool may_be_in_place = trial_may_work_in_place(&r->c->trial);
    const int threaded_before = ways_run.on_threads;
    for (runner by = BY_FUNCTION; by <= last; by++) {
        if (by == BY_DEFAULT_THREADS && ways_run.on_threads == threaded_before)
            continue; /* the work is too small for threads */
        if (!repeats_bits(r, by, false, by % 2 ? AGAINST_START : AGAINST_END) ||
            (may_be_in_place && !repeats_bits(r, by, true, by % 2 ? AGAINST_END : AGAINST_START)))
            return false;
    }
    r->c->trial.is_in_place = false;
    return true;
}

static bool check_first_run(runs *r) {
    if (!run(r, BY_FUNCTION, false, AGAINST_START) || !check_outputs(&r->c->trial))
        return false;
    r->digest = trial_digest(&r->c->trial);
    return true;
}

bool verify_all_ways(sweep_case *c) {
    runs r = {c, c->kernel, "kernel", 0};
    return check_first_run(&r) && all_repeat_bits(&r, BY_DEFAULT_THREADS);
}

bool verify_policy_ways(sweep_case *c, const rj_kernel *twin) {
    runs r = {c, c->kernel, "shared kernel", 0};
    ways_run.by_twins += strstr(rj_kernel_name(twin), "_twin_") != NULL;
    return check_first_run(&r) && all_repeat_bits(&r, BY_RJ_RUN) &&
           all_repeat_bits(&(runs){c, twin, "twin", r.digest}, BY_DEFAULT_THREADS);
}

/* About the time of a compile. */
static int64_t rounds_for(const trial *t) {
    enum { QUICK_BUDGET = 12000, FULL_BUDGET = 150000, COST_OF_A_ROUND = 1500 };
    const int64_t budget = full_run() ? FULL_BUDGET : QUICK_BUDGET;
    const int64_t rounds = 1 + budget / (COST_OF_A_ROUND + view_count(&t->in_view));
    return rounds < 2 * DATA_KINDS ? rounds : 2 * DATA_KINDS;
}

bool try_by_kernel(sweep_case *c, const test_request *request) {
    bool right = sweep_compile(c, request, NULL);
    for (int64_t round = 0; right && round < rounds_for(&c->trial); round++) {
        sweep_fill(c);
        right = verify_all_ways(c);
    }
    return right;
}

bool try_by_policy(sweep_case *c, const test_request *request) {
    rj_kernel *twin = NULL;
    bool right = sweep_prepare(c, request, &twin);
    for (int64_t round = 0; right && round < rounds_for(&c->trial); round++) {
        sweep_fill(c);
        right = verify_policy_ways(c, twin);
    }
    rj_kernel_release(twin);
    return right;
}

/* Exact kernels come up most, since the others take several compiles. */
bool try_any_way(sweep_case *c, test_request *request) {
    const int64_t way = random_below(&c->rng, 10);
    if (way == 0 && request->input.shape.count <= RJ_MAX_FLEXIBLE_RANK / 2) {
        draw_unknowns(&c->rng, request);
        if (request->options.out_strides.set && random_one_in(&c->rng, 2))
            request->unknown_extents = 0;
        if (request->unknown_extents)
            request->options.out_strides = (rj_list){0};
    }
    return (way == 1 || way == 2 ? try_by_policy : try_by_kernel)(c, request);
}
