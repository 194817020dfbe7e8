/* A request that keeps coming gets a twin: a kernel of its own, with the bits of the shared one. */
#include "runtime/cache/context.h"
#include "runtime/cache/kernel.h"
#include "tests/shape/expect.h"
#include "tests/support/check.h"
#include "tests/support/draw.h"
#include "tests/support/layout.h"
#include "tests/support/run.h"
#include "tests/support/sweep.h"
#include "tests/support/unit.h"

#include <string.h>

static int twins_tried;

static bool is_twin(const rj_kernel *kernel) {
    return strstr(rj_kernel_name(kernel), "_twin_");
}

static bool bits_match(sweep_case *c, const rj_kernel *twin, data_kind kind) {
    trial *t = &c->trial;
    trial_fill(t, kind, (uint32_t)random_bits(&c->rng));
    trial_place(t, AGAINST_START, 0);
    if (!run_kernel(t, c->kernel, &RJ_RUN_OPTIONS(.threads = 1)))
        return false;
    const uint64_t digest = trial_digest(t);
    trial_place(t, AGAINST_END, 0);
    const int threads = (int)random_between(&c->rng, 1, 3);
    return run_kernel(t, twin, &RJ_RUN_OPTIONS(.threads = threads)) && check_gaps(t) &&
           (trial_digest(t) == digest || trial_fail(t, "the twin's bits differ"));
}

static bool try_twin(sweep_case *c, const test_request *request, int kinds_to_try) {
    rj_kernel *twin = NULL;
    if (!sweep_prepare(c, request, &twin))
        return false;
    twins_tried += is_twin(twin);
    const int kinds = data_kind_count(request->input.dtype);
    int order[DATA_KINDS];
    random_order(&c->rng, kinds, order);
    bool same = true;
    for (int i = 0; same && i < kinds && i < kinds_to_try; i++)
        same = bits_match(c, twin, is_copy(&request->op) ? DATA_ANY_BITS : (data_kind)order[i]);
    rj_kernel_release(twin);
    return same;
}

/* f64 results show the order of the additions, which narrower ones round away. */
static void draw_op(sweep_case *c, test_request *request) {
    request->options.cpu = random_one_in(&c->rng, 2) ? NULL : RANDOM_PICK(&c->rng, test_targets);
    draw_stats(&c->rng, request, random_one_in(&c->rng, 4) ? 2 : 1);
    draw_attributes(&c->rng, request);
    if (random_one_in(&c->rng, 3))
        ask_for_result(request, RJ_F64);
}

static bool view_case(sweep_case *c) {
    const int rank = (int)random_between(&c->rng, 1, 5);
    const bool is_large = c->index % 5 == 0;
    test_request request = request_of(draw_dtype(&c->rng));
    request.input.shape = layout_any_shape(&c->rng, rank, is_large ? 300000 : 6000);
    if (random_one_in(&c->rng, 3))
        request.input.strides = layout_any_strides(&c->rng, &request.input.shape, true);
    request.op.axes = layout_any_axes(&c->rng, rank);
    draw_op(c, &request);
    if (!is_large && random_one_in(&c->rng, 12))
        request.op = RJ_OP(.kind = RJ_TILE, .multiples = layout_any_shape(&c->rng, rank, 20));
    if (random_one_in(&c->rng, 5))
        draw_out_strides(&c->rng, &request);
    return try_twin(c, &request, is_large ? 3 : DATA_KINDS);
}

/* Many blocks, in streams: down wide rows, down narrow ones, and along a stride. */
static bool stream_case(sweep_case *c) {
    const int64_t widths[] = {random_between(&c->rng, 8, 700), random_between(&c->rng, 2, 4), 1};
    const int64_t width = widths[c->index % COUNT_OF(widths)];
    test_request request = request_of(c->index % 2 ? RJ_F64 : draw_dtype(&c->rng));
    const int64_t rows = random_between(&c->rng, 600000, 700000) / width;
    request.input.shape = (rj_list)RJ_DIMS(rows, width);
    if (width == 1)
        request.input.strides = (rj_list)RJ_DIMS(2, 1);
    request.op.axes = (rj_list)RJ_AXES(0);
    draw_op(c, &request);
    return try_twin(c, &request, 2);
}

/* Stands in for a stock kernel on a CPU that wants fewer streams, whatever the host is. */
static bool fewer_streams_case(sweep_case *c) {
    test_request request = request_of(c->index / 2 % 2 ? RJ_F64 : RJ_F32);
    request.input.shape = (rj_list)RJ_DIMS(random_between(&c->rng, 600000, 700000));
    request.op.stats = (rj_stats)RJ_STATS(RJ_VAR, RJ_MEAN);
    request.options.cpu = "x86-64-v3";
    ask_for_result(&request, RJ_F64);
    if (!sweep_open(c, &request))
        return false;
    expect_ok(rj_prepare(c->context, &request.op, &request.input, 1, &request.options, &c->kernel));

    rj_key key;
    rj_kernel *twin;
    request.options.cpu = c->index % 2 ? "znver4" : "znver5";
    expect_ok(rj_key_plan(&request.op, &request.input, 1, &request.options, &key));
    key.plan.is_twin = true;
    rj_key_set_target(&key, key.target);
    key.model_tuning = &rj_tuning_avx2;
    expect_ok(rj_context_get(c->context, &key, true, &twin));
    assert_true(key.target->tuning->run_streams < rj_tuning_avx2.run_streams);
    ((rj_binding *)c->kernel->binding)->most_streams = key.target->tuning->run_streams;

    const bool is_right = bits_match(c, twin, DATA_NORMAL) && check_outputs(&c->trial);
    rj_kernel_release(twin);
    return is_right;
}

static void twins_have_the_same_bits(void **state) {
    (void)state;
    sweep("twins", 160, 6000, view_case);
    assert_true(twins_tried > 100);
}

static void in_streams_too(void **state) {
    (void)state;
    sweep("twin streams", 18, 600, stream_case);
    sweep("fewer streams", 4, 40, fewer_streams_case);
}

enum { ROWS = 4000, COLUMNS = 6, ENOUGH_CALLS = 6000 };

static double data[ROWS * COLUMNS];
static const rj_op row_sums = {
    .size = sizeof row_sums, .stats = RJ_STATS(RJ_SUM), .axes = RJ_AXES(1)};

static rj_tensor rows_of(int64_t rows) {
    return RJ_TENSOR(.dtype = RJ_F64, .shape = RJ_DIMS(rows, COLUMNS));
}

static void sum_rows(rj_context *context, int64_t rows, const rj_options *options, double *sums) {
    const rj_tensor input = rows_of(rows);
    expect_ok(rj_run(context, &row_sums, &input, (const void *[]){data}, 1, (void *[]){sums}, 1,
                     options, &RJ_RUN_OPTIONS(.threads = 1)));
}

static uint64_t misses(rj_context *context) {
    rj_cache_info info = RJ_CACHE_INFO();
    expect_ok(rj_context_cache_info(context, &info));
    return info.misses;
}

static void a_regular_among_strangers_gets_one_twin(void **state) {
    (void)state;
    static double first[ROWS], later[ROWS];
    for (int i = 0; i < ROWS * COLUMNS; i++)
        data[i] = 1.0 / (i + 3);
    rj_context *context;
    expect_ok(rj_context_create(NULL, &context));
    sum_rows(context, ROWS, NULL, first);
    for (int call = 0; call < ENOUGH_CALLS; call++) {
        if (call == 1000)
            assert_int_equal(misses(context), 1);
        sum_rows(context, 2 + call % 2000, NULL, later);
        sum_rows(context, ROWS, NULL, later);
        assert_true(memcmp((char *)first, (char *)later, sizeof first) == 0);
    }
    assert_int_equal(misses(context), 2);
    rj_context_destroy(context);
}

static void a_server_gets_only_the_twin_that_it_prepared(void **state) {
    (void)state;
    static double sums[ROWS];
    const rj_options serving = RJ_OPTIONS(.no_compile = true);
    const rj_tensor input = rows_of(ROWS);
    rj_context *context;
    rj_kernel *kernel;
    expect_ok(rj_context_create(NULL, &context));
    sum_rows(context, ROWS, NULL, sums);
    for (int call = 0; call < ENOUGH_CALLS; call++)
        sum_rows(context, ROWS, &serving, sums);
    assert_int_equal(misses(context), 1);

    const rj_options steps[] = {RJ_OPTIONS(.expected_calls = 10),
                                RJ_OPTIONS(.expected_calls = ENOUGH_CALLS), serving};
    for (int i = 0; i < COUNT_OF(steps); i++) {
        expect_ok(rj_prepare(context, &row_sums, &input, 1, &steps[i], &kernel));
        assert_int_equal(is_twin(kernel), i > 0);
        rj_kernel_release(kernel);
    }
    rj_context_destroy(context);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(twins_have_the_same_bits),
        cmocka_unit_test(in_streams_too),
        cmocka_unit_test(a_regular_among_strangers_gets_one_twin),
        cmocka_unit_test(a_server_gets_only_the_twin_that_it_prepared),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
