/* The most demanding requests stay within the stated stack, and within a bound on code that keeps
 * their compiles short. */
#include "tests/support/draw.h"
#include "tests/support/layout.h"
#include "tests/support/norm_draw.h"
#include "tests/support/select_draw.h"
#include "tests/support/sweep.h"
#include "tests/support/unit.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { KERNEL_STACK = 64 << 10, COMPILE_STACK = 512 << 10, MAX_CODE = 160 << 10 };
enum { MAX_FLEXIBLE_CODE = 4 * MAX_CODE }; /* for all its variants */

typedef struct {
    sweep_case *c;
    const test_request *request;
    bool succeeded;
    const char *top; /* of the stack, as the work begins */
} job;

static void *compile(void *argument) {
    job *j = argument;
    j->top = __builtin_frame_address(0);
    j->succeeded = sweep_compile(j->c, j->request, NULL);
    return NULL;
}

static void *run(void *argument) {
    job *j = argument;
    trial *t = &j->c->trial;
    j->top = __builtin_frame_address(0);
    const void *inputs[] = {t->input};
    const rj_tensor *x = &t->request.input;
    if (t->request.options.flexible)
        rj_kernel_flexible_function(j->c->kernel)(inputs, t->outputs, x->shape.at, x->strides.at);
    else
        rj_kernel_function(j->c->kernel)(inputs, t->outputs);
    return NULL;
}

/* Does the work on a painted stack, and gives how much of the paint is gone. */
__attribute__((no_sanitize("address"))) static size_t stack_used(void *(*work)(void *), job *j) {
    enum { SIZE = 4 << 20, PAGE = 4096, PAINT = 0x5a };
    char *stack = aligned_alloc(PAGE, SIZE);
    assert_non_null(stack);
    memset(stack, PAINT, SIZE);
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    pthread_attr_setstack(&attributes, stack, SIZE);
    assert_int_equal(pthread_create(&thread, &attributes, work, j), 0);
    pthread_join(thread, NULL);
    pthread_attr_destroy(&attributes);
    size_t clean = 0;
    while (stack[clean] == PAINT)
        clean++;
    const size_t used = (size_t)(j->top - (stack + clean));
    free(stack);
    return used;
}

static bool stays_within_limits(sweep_case *c, const test_request *request) {
    job j = {.c = c, .request = request};
    size_t used = stack_used(compile, &j);
    if (!j.succeeded)
        return false;
    if (used > COMPILE_STACK)
        return trial_fail(&c->trial, "the compile took %zu bytes of stack", used);
    if (rj_kernel_code_size(c->kernel) > (request->options.flexible ? MAX_FLEXIBLE_CODE : MAX_CODE))
        return trial_fail(&c->trial, "%zu bytes of code", rj_kernel_code_size(c->kernel));
    used = stack_used(run, &j);
    return used <= KERNEL_STACK ||
           trial_fail(&c->trial, "the kernel took %zu bytes of stack", used);
}

static bool every_statistic_case(sweep_case *c) {
    int64_t digits = c->index;
    const kernel_form form = take_digit(&digits, REDUCING_FORMS);
    test_request request = request_of(draw_dtype(&c->rng));
    request.options.cpu = test_targets[random_below(&c->rng, TARGET_COUNT)];
    layout_large(&c->rng, &request, form, 1000000);
    draw_stats(&c->rng, &request, digits % 2 ? 3 : STAT_COUNT);
    draw_attributes(&c->rng, &request);
    return stays_within_limits(c, &request);
}

static void every_statistic_at_once(void **state) {
    (void)state;
    sweep("all at once", 20, 600, every_statistic_case);
}

static rj_list alternating_axes(int first) {
    rj_list axes = RJ_EMPTY;
    for (int axis = first; axis < RJ_MAX_RANK; axis += 2)
        axes.at[axes.count++] = axis;
    return axes;
}

static bool deep_case(sweep_case *c) {
    enum { LOOPS = 18 };
    test_request request = request_of(draw_dtype(&c->rng));
    request.options.cpu = test_targets[c->index % TARGET_COUNT];
    request.input.shape = (rj_list){.set = true, .count = RJ_MAX_RANK};
    for (int axis = 0; axis < RJ_MAX_RANK; axis++)
        request.input.shape.at[axis] = axis < RJ_MAX_RANK - LOOPS ? 1 : 2;
    request.op.axes = alternating_axes((int)random_below(&c->rng, 2));
    draw_stats(&c->rng, &request, STAT_COUNT);
    draw_attributes(&c->rng, &request);
    return stays_within_limits(c, &request);
}

static void rank_64_with_alternating_axes(void **state) {
    (void)state;
    sweep("deep", 4, 60, deep_case);
}

static bool transposed_copy_case(sweep_case *c) {
    test_request request = request_of(draw_dtype(&c->rng));
    const int64_t rows = random_between(&c->rng, 2, 1100);
    request.options.cpu = test_targets[c->index % TARGET_COUNT];
    request.op = RJ_OP(.kind = RJ_TILE, .multiples = RJ_DIMS(2, random_between(&c->rng, 1, 3)));
    request.input.shape = (rj_list)RJ_DIMS(rows, 300000 / rows);
    request.input.strides = (rj_list)RJ_DIMS(1, rows);
    return stays_within_limits(c, &request);
}

static void copies_that_pass_through_buffers(void **state) {
    (void)state;
    sweep("staged", 8, 200, transposed_copy_case);
}

/* Wide columns fill a strip with factors, and with terms, states or parked accumulators. */
static bool normalization_case(sweep_case *c) {
    static const int64_t rows[] = {2, 20, 47, 60, 300, 3000};
    int64_t digits = c->index;
    test_request request = request_of(random_one_in(&c->rng, 2) ? RJ_F32 : draw_dtype(&c->rng));
    norm_choose(&request, take_digit(&digits, NORM_COUNT));
    const int64_t count = rows[(digits + c->index) % COUNT_OF(rows)];
    layout_plain(&request, random_one_in(&c->rng, 4) ? FORM_ROW : FORM_COLUMN, 2000001 / count,
                 count);
    norm_draw_attributes(&c->rng, &request);
    request.options =
        RJ_OPTIONS(.cpu = RANDOM_PICK(&c->rng, test_targets), .flexible = c->index % 5 == 3);
    request.unknown_extents = request.options.flexible ? 3 : 0;
    return stays_within_limits(c, &request);
}

static void normalizations(void **state) {
    (void)state;
    sweep("norms", 3 * NORM_COUNT, 80 * NORM_COUNT, normalization_case);
}

/* The largest buffer of rows, and the passes over a wide batch. */
static bool selection_case(sweep_case *c) {
    static const int64_t rows[] = {32, 512, 1024, 1500, 20000};
    test_request request = request_of(draw_dtype(&c->rng));
    layout_plain(&request, random_one_in(&c->rng, 3) ? FORM_ROW : FORM_COLUMN, 70,
                 rows[c->index % COUNT_OF(rows)]);
    select_draw(&c->rng, &request);
    request.options =
        RJ_OPTIONS(.cpu = RANDOM_PICK(&c->rng, test_targets), .flexible = c->index % 3 == 1);
    request.unknown_extents = request.options.flexible ? 3 : 0;
    return stays_within_limits(c, &request);
}

static void selections(void **state) {
    (void)state;
    sweep("selections", 10, 300, selection_case);
}

/* Each variant has a frame of its own, so the shapes reach them all. */
static bool flexible_case(sweep_case *c) {
    static const int64_t rows[] = {3, 40, 3000};
    static const int64_t columns[] = {1, 3, 20, 300, 5000};
    test_request request = request_of(draw_dtype(&c->rng));
    request.options =
        RJ_OPTIONS(.cpu = test_targets[random_below(&c->rng, TARGET_COUNT)], .flexible = true);
    request.unknown_extents = 3;
    request.input.shape = (rj_list)RJ_DIMS(2, 2);
    request.op.axes = (rj_list)RJ_AXES(c->index % 2);
    draw_stats(&c->rng, &request, c->index % 3 ? 3 : STAT_COUNT);
    draw_attributes(&c->rng, &request);
    if (c->index % 5 == 4) {
        request.op = RJ_OP(.kind = RJ_TILE, .multiples = RJ_DIMS(2, 2));
        request.input.strides = (rj_list)RJ_DIMS(1, 3000);
    }
    for (int i = 0; i < COUNT_OF(rows) * COUNT_OF(columns); i++) {
        request.input.shape =
            (rj_list)RJ_DIMS(rows[i % COUNT_OF(rows)], columns[i / COUNT_OF(rows)]);
        if (request.input.shape.at[0] * request.input.shape.at[1] < 1000000 &&
            !stays_within_limits(c, &request))
            return false;
    }
    return true;
}

static void flexible_kernels(void **state) {
    (void)state;
    sweep("flexible", 5, 150, flexible_case);
}

/* Too large to run, so it is only compiled. */
static void the_most_loops_that_a_plan_can_have(void **state) {
    enum { LOOPS = 48 };
    (void)state;
    rj_op op = RJ_OP(.axes = alternating_axes(0));
    while (op.stats.count < STAT_COUNT) {
        op.stats.at[op.stats.count] = (rj_stat)(op.stats.count + 1);
        op.stats.count++;
    }
    rj_tensor x = RJ_TENSOR(.dtype = RJ_BF16, .shape = {.set = true, .count = RJ_MAX_RANK});
    for (int axis = 0; axis < RJ_MAX_RANK; axis++)
        x.shape.at[axis] = axis < LOOPS ? 2 : 1;
    char *object;
    size_t size;
    assert_int_equal(rj_dump(&op, &x, 1, NULL, RJ_STAGE_OBJECT, &object, &size), RJ_OK);
    assert_in_range(size, 1, MAX_CODE);
    rj_free(object);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_statistic_at_once),
        cmocka_unit_test(rank_64_with_alternating_axes),
        cmocka_unit_test(copies_that_pass_through_buffers),
        cmocka_unit_test(normalizations),
        cmocka_unit_test(selections),
        cmocka_unit_test(flexible_kernels),
        cmocka_unit_test(the_most_loops_that_a_plan_can_have),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
