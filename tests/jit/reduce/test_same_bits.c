/* One request gives one result: on any threads, at any address, however its axes are listed. */
#include "tests/support/check.h"
#include "tests/support/draw.h"
#include "tests/support/layout.h"
#include "tests/support/run.h"
#include "tests/support/sweep.h"
#include "tests/support/unit.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_THREADS = 8, ELEMENTS = 1200000 };

typedef struct {
    rj_task task;
    void *work;
    int64_t index;
} errand;

static void *run_errand(void *argument) {
    const errand *e = argument;
    e->task(e->work, e->index);
    return NULL;
}

/* A thread for each task, the last first. `user` counts the calls. */
static void on_own_threads(void *user, int64_t count, rj_task task, void *work) {
    ++*(int *)user;
    while (count > 0) {
        pthread_t threads[MOST_THREADS];
        errand errands[MOST_THREADS];
        int started = 0;
        for (; started < MOST_THREADS && count > 0; started++) {
            errands[started] = (errand){task, work, --count};
            assert_int_equal(pthread_create(&threads[started], NULL, run_errand, &errands[started]),
                             0);
        }
        while (started > 0)
            pthread_join(threads[--started], NULL);
    }
}

static int parallel_calls;
static int kernels_in_chunks;

static bool same_on_threads(sweep_case *c, uint64_t digest) {
    static const int thread_counts[] = {1, 2, 3, MOST_THREADS};
    trial *t = &c->trial;
    guarded_buffer scratch = buffer_make(rj_kernel_scratch_size(c->kernel));
    buffer_place(&scratch, AGAINST_END, 0);
    kernels_in_chunks += scratch.size > 0;
    bool same = true;
    for (int i = 0; same && i < 2 * COUNT_OF(thread_counts); i++) {
        rj_run_options options = RJ_RUN_OPTIONS(.threads = thread_counts[i / 2]);
        if (i % 2) {
            options.parallel_for = on_own_threads;
            options.user = &parallel_calls;
            options.scratch = memset(scratch.data, 0xff - i, scratch.size);
            options.scratch_size = scratch.size;
        }
        trial_place(t, i % 2 ? AGAINST_START : AGAINST_END, 0);
        same = run_kernel(t, c->kernel, &options) && check_gaps(t) &&
               (trial_digest(t) == digest ||
                trial_fail(t, "the bits differ on %d threads of %s parallel-for", options.threads,
                           i % 2 ? "the caller's" : "the default"));
    }
    buffer_free(&scratch);
    return same;
}

/* f64 results show a change in the order of additions, which rounding to f32 would hide. */
static test_request sensitive_request(sweep_case *c) {
    static const rj_stat rounding[] = {RJ_SUM, RJ_VAR, RJ_L2, RJ_PROD, RJ_LOGSUMEXP, RJ_MEAN};
    static const rj_stat others[] = {RJ_MIN, RJ_ARGMAX, RJ_STD, RJ_L1, RJ_COUNT_NONZERO};
    test_request request = request_of(random_one_in(&c->rng, 2) ? RJ_F64 : draw_dtype(&c->rng));
    const rj_stat first = RANDOM_PICK(&c->rng, rounding), second = RANDOM_PICK(&c->rng, others);
    request.op.stats = (rj_stats)RJ_STATS(first, second);
    request.op.out_dtype = RJ_F64;
    request.options.cpu = RANDOM_PICK(&c->rng, test_targets);
    return request;
}

static void fill(sweep_case *c) {
    static const data_kind kinds[] = {DATA_NORMAL, DATA_CANCELLING, DATA_NEAR_ONE, DATA_TIES};
    const data_kind kind = RANDOM_PICK(&c->rng, kinds);
    trial_fill(&c->trial, kind, (uint32_t)random_bits(&c->rng));
}

static bool thread_case(sweep_case *c) {
    const kernel_form form = c->index % (REDUCING_FORMS + 1);
    test_request request = sensitive_request(c);
    if (form == REDUCING_FORMS) {
        const int64_t width = random_between(&c->rng, 1, 200);
        request.op = RJ_OP(.kind = RJ_TILE, .multiples = RJ_DIMS(2, 3));
        request.input.shape = (rj_list)RJ_DIMS(ELEMENTS / 4 / width, width);
    } else {
        layout_large(&c->rng, &request, form, ELEMENTS);
        draw_attributes(&c->rng, &request);
    }
    if (!sweep_compile(c, &request, NULL))
        return false;
    fill(c);
    return run_at_both_guards(&c->trial, rj_kernel_function(c->kernel)) &&
           same_on_threads(c, trial_digest(&c->trial));
}

static void any_number_of_threads(void **state) {
    (void)state;
    sweep("threads", 30, 600, thread_case);
    if (!getenv("REDJIT_CASE")) {
        assert_true(parallel_calls > 0);
        assert_true(kernels_in_chunks > 0);
    }
}

static bool address_case(sweep_case *c) {
    test_request request = sensitive_request(c);
    layout_small(&c->rng, &request, c->index % REDUCING_FORMS);
    draw_attributes(&c->rng, &request);
    if (!sweep_compile(c, &request, NULL))
        return false;
    fill(c);
    if (!sweep_verify(c))
        return false;
    trial *t = &c->trial;
    const uint64_t digest = trial_digest(t);
    for (int inset = 1; inset < 64; inset++) {
        trial_place(t, AGAINST_START, inset);
        if (!run_function(t, rj_kernel_function(c->kernel)) || !check_gaps(t))
            return false;
        if (trial_digest(t) != digest)
            return trial_fail(t, "the bits differ %d elements into a page", inset);
    }
    return true;
}

static void any_address(void **state) {
    (void)state;
    sweep("addresses", 40, 600, address_case);
}

static char *dump(const test_request *request, rj_stage stage) {
    char *text = NULL;
    assert_int_equal(rj_dump(&request->op, &request->input, 1, NULL, stage, &text, NULL), RJ_OK);
    return text;
}

static uint64_t hash_of(const test_request *request) {
    rj_context *context;
    rj_kernel *kernel;
    assert_int_equal(rj_context_create(NULL, &context), RJ_OK);
    assert_int_equal(rj_compile(context, &request->op, &request->input, 1, NULL, &kernel), RJ_OK);
    const uint64_t hash = rj_kernel_hash(kernel);
    rj_kernel_release(kernel);
    rj_context_destroy(context);
    return hash;
}

static void compare_with_axes(const rj_list *axes, bool same) {
    test_request one = request_of(RJ_F32);
    one.op = RJ_OP(.stats = RJ_STATS(RJ_VAR, RJ_ARGMAX), .axes = RJ_AXES(0, 2));
    one.input.shape = (rj_list)RJ_DIMS(6, 5, 70);
    test_request other = one;
    other.op.axes = *axes;
    assert_int_equal(hash_of(&one) == hash_of(&other), same);
    for (rj_stage stage = RJ_STAGE_PLAN; stage <= RJ_STAGE_IR; stage++) {
        char *first = dump(&one, stage), *second = dump(&other, stage);
        assert_int_equal(strcmp(first, second) == 0, same);
        rj_free(first);
        rj_free(second);
    }
}

static void the_order_of_axes_leaves_no_trace(void **state) {
    (void)state;
    compare_with_axes(&(rj_list)RJ_AXES(2, 0), true);
    compare_with_axes(&(rj_list)RJ_AXES(-1, -3), true);
    compare_with_axes(&(rj_list)RJ_AXES(1, 2), false);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_number_of_threads),
        cmocka_unit_test(any_address),
        cmocka_unit_test(the_order_of_axes_leaves_no_trace),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
