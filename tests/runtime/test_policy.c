/* rj_run and rj_prepare: right for any request, and with few kernels for many shapes. */
#include "runtime/code/stock.h"
#include "tests/shape/expect.h"
#include "tests/support/check.h"
#include "tests/support/draw.h"
#include "tests/support/layout.h"
#include "tests/support/run.h"
#include "tests/support/sweep.h"
#include "tests/support/unit.h"

#include <string.h>

static bool run_once(rj_context *context, trial *t, int threads) {
    const test_request *request = &t->request;
    return rj_run(context, &request->op, &request->input, (const void *[]){t->input}, 1, t->outputs,
                  (size_t)t->inference.output_count, &request->options,
                  &RJ_RUN_OPTIONS(.threads = threads)) == RJ_OK ||
           trial_fail(t, "rj_run: %s", rj_last_error());
}

/* Against the reference, and then prepared, on threads and at the other guard for the same bits. */
static bool try_request(sweep_case *c, const test_request *request) {
    trial *t = &c->trial;
    if (!sweep_open(c, request))
        return false;
    const int kinds = data_kind_count(request->input.dtype);
    trial_fill(t, is_copy(&request->op) ? DATA_ANY_BITS : (data_kind)random_below(&c->rng, kinds),
               (uint32_t)random_bits(&c->rng));
    if (!run_once(c->context, t, 1) || !check_gaps(t) || !check_outputs(t))
        return false;
    const uint64_t digest = trial_digest(t);
    if (rj_prepare(c->context, &request->op, &request->input, 1, &request->options, &c->kernel))
        return trial_fail(t, "rj_prepare: %s", rj_last_error());
    trial_place(t, AGAINST_END, 0);
    return run_kernel(t, c->kernel, &RJ_RUN_OPTIONS(.threads = 3)) && check_gaps(t) &&
           (trial_digest(t) == digest || trial_fail(t, "the prepared kernel's bits differ"));
}

static bool view_case(sweep_case *c) {
    static const int ranks[] = {0, 1, 2, 2, 3, 3, 3, 4, 4, 5, 12, RJ_MAX_RANK};
    const int rank = ranks[c->index % COUNT_OF(ranks)];
    test_request request = request_of(draw_dtype(&c->rng));
    request.options.cpu = RANDOM_PICK(&c->rng, test_targets);
    request.input.shape = layout_any_shape(&c->rng, rank, c->index % 25 ? 6000 : 400000);
    if (random_one_in(&c->rng, 2))
        request.input.strides = layout_any_strides(&c->rng, &request.input.shape, true);
    request.op.axes = layout_any_axes(&c->rng, rank);
    draw_stats(&c->rng, &request, (int)random_between(&c->rng, 1, 2));
    draw_attributes(&c->rng, &request);
    if (rank < 6 && c->index % 25 && random_one_in(&c->rng, 4))
        request.op = RJ_OP(.kind = RJ_TILE, .multiples = layout_any_shape(&c->rng, rank, 20));
    if (random_one_in(&c->rng, 4))
        draw_out_strides(&c->rng, &request);
    return try_request(c, &request);
}

static void any_request(void **state) {
    (void)state;
    sweep("policy", 300, 6000, view_case);
}

/* Large work keeps a short innermost extent in its kernel. */
static bool channel_case(sweep_case *c) {
    static const int64_t sizes[][2] = {{3, 1 << 18}, {4, 1 << 18}, {2, 1 << 18}, {49, 1 << 21}};
    const int64_t *size = sizes[c->index % COUNT_OF(sizes)];
    test_request request = request_of(draw_dtype(&c->rng));
    request.input.shape = (rj_list)RJ_DIMS(7, size[1] / size[0] / 7 + 1, size[0]);
    request.op.axes = layout_any_axes(&c->rng, 3);
    draw_stats(&c->rng, &request, 1);
    if (c->index % 3 == 0 && size[0] < 4)
        request.op = RJ_OP(.kind = RJ_TILE, .multiples = RJ_DIMS(1, 1, 2));
    return try_request(c, &request);
}

static void short_innermost_extents(void **state) {
    (void)state;
    sweep("channels", 7, 120, channel_case);
}

static const rj_dtype stock_dtypes[] = {RJ_F32, RJ_F64, RJ_I64, RJ_I32, RJ_U8, RJ_BOOL};

/* One of NumPy's reductions, over one axis or all of a dense array or a crop. */
static test_request common_request(sweep_case *c) {
    int64_t digits = c->index;
    const rj_stat stat = take_digit(&digits, RJ_ALL) + 1;
    test_request request = request_of(stock_dtypes[take_digit(&digits, COUNT_OF(stock_dtypes))]);
    const int rank = (int)random_between(&c->rng, 1, 3);
    request.input.shape = (rj_list){.set = true, .count = rank};
    for (int a = 0; a < rank; a++)
        request.input.shape.at[a] = random_between(&c->rng, 1, rank == 3 ? 40 : 200);
    request.options.no_compile = true;
    request.op = RJ_OP(.stats = RJ_STATS(stat), .skip_nan = stat < RJ_ANY && digits % 2);
    if (random_one_in(&c->rng, 2))
        request.op.axes = (rj_list)RJ_AXES(random_below(&c->rng, rank));
    if (rank == 2 && stat != RJ_ARGMIN && stat != RJ_ARGMAX && request.input.shape.at[1] > 1)
        request.input.strides = (rj_list)RJ_DIMS(request.input.shape.at[1] + digits % 3, 1);
    return request;
}

static bool stock_case(sweep_case *c) {
    const test_request request = common_request(c);
    return try_request(c, &request);
}

static void common_requests_are_in_stock(void **state) {
    (void)state;
    if (!rj_stock_target())
        skip();
    sweep("stock", 8 * RJ_ALL * COUNT_OF(stock_dtypes), 80 * RJ_ALL * COUNT_OF(stock_dtypes),
          stock_case);
}

static uint64_t misses(rj_context *context) {
    rj_cache_info info = RJ_CACHE_INFO();
    expect_ok(rj_context_cache_info(context, &info));
    return info.misses;
}

static void a_stream_of_shapes_takes_a_few_kernels(void **state) {
    (void)state;
    enum { SHAPES = 300, MOST = 300, HANDFUL = 6 };
    static uint16_t data[MOST * MOST];
    static uint16_t results[2][2 * MOST * MOST];
    const rj_op ops[] = {RJ_OP(.stats = RJ_STATS(RJ_VAR, RJ_MEAN), .axes = RJ_AXES(0)),
                         RJ_OP(.stats = RJ_STATS(RJ_L2), .axes = RJ_AXES(1)),
                         RJ_OP(.kind = RJ_TILE, .multiples = RJ_DIMS(1, 2))};
    for (int i = 0; i < COUNT_OF(ops); i++) {
        rj_context *context;
        expect_ok(rj_context_create(NULL, &context));
        for (int64_t n = 0; n < SHAPES; n++) {
            const rj_tensor input =
                RJ_TENSOR(.dtype = RJ_F16,
                          .shape = RJ_DIMS(2 + n * 37 % (MOST - 1), 2 + n * n % (MOST - 1)));
            expect_ok(rj_run(context, &ops[i], &input, (const void *[]){data}, 1,
                             (void *[]){results[0], results[1]}, i == 0 ? 2 : 1, NULL, NULL));
        }
        assert_in_range(misses(context), 1, HANDFUL);
        rj_context_destroy(context);
    }
}

static void a_stream_of_batches_takes_a_few_kernels(void **state) {
    (void)state;
    enum { ROWS = 200, COLUMNS = 70 };
    static float data[ROWS * (COLUMNS + 10)];
    float means[COLUMNS + 10];
    rj_context *context;
    expect_ok(rj_context_create(NULL, &context));
    for (int64_t columns = COLUMNS; columns < COLUMNS + 10; columns++) {
        rj_accumulator *accumulator;
        expect_ok(rj_accumulator_create(
            context, &RJ_OP(.stats = RJ_STATS(RJ_MEAN), .axes = RJ_AXES(0)),
            &RJ_TENSOR(.dtype = RJ_F32, .shape = RJ_DIMS(RJ_UNKNOWN, columns)), 1, NULL,
            &accumulator));
        for (int64_t rows = 1; rows <= ROWS; rows += 7)
            expect_ok(rj_accumulator_update(
                accumulator, &RJ_TENSOR(.dtype = RJ_F32, .shape = RJ_DIMS(rows, columns)),
                (const void *[]){data}, 1, NULL, NULL));
        expect_ok(rj_accumulator_read(accumulator, (void *[]){means}, 1));
        rj_accumulator_destroy(accumulator);
    }
    assert_int_equal(misses(context), 4); /* few rows, many rows, the merge and the finish */
    rj_context_destroy(context);
}

static void bad_calls_write_nothing(void **state) {
    (void)state;
    const rj_op sum = RJ_OP(.stats = RJ_STATS(RJ_SUM));
    const rj_tensor three = RJ_TENSOR(.dtype = RJ_F32, .shape = RJ_DIMS(3));
    const void *data[] = {(float[]){1, 2, 3}};
    float result = -1;
    void *outputs[] = {&result};
    rj_context *context;
    expect_ok(rj_context_create(NULL, &context));
#define REFUSED(words, ...)                                   \
    assert_int_equal(rj_run(__VA_ARGS__), RJ_ERROR_ARGUMENT); \
    assert_non_null(strstr(rj_last_error(), words))
    REFUSED("context is NULL", NULL, &sum, &three, data, 1, outputs, 1, NULL, NULL);
    REFUSED("data is NULL", context, &sum, &three, NULL, 1, outputs, 1, NULL, NULL);
    REFUSED("inputs[0] is NULL", context, &sum, &three, (const void *[]){NULL}, 1, outputs, 1, NULL,
            NULL);
    REFUSED("output_count is 2", context, &sum, &three, data, 1, outputs, 2, NULL, NULL);
    REFUSED("unknown extent", context, &sum,
            &RJ_TENSOR(.dtype = RJ_F32, .shape = RJ_DIMS(RJ_UNKNOWN)), data, 1, outputs, 1, NULL,
            NULL);
    REFUSED("options.flexible", context, &sum, &three, data, 1, outputs, 1,
            &RJ_OPTIONS(.flexible = true), NULL);
    REFUSED("options.shape", context, &sum, &three, data, 1, outputs, 1, NULL,
            &RJ_RUN_OPTIONS(.shape = RJ_DIMS(3)));
    assert_true(result == -1);
    expect_ok(rj_run(context, &sum, &three, data, 1, outputs, 1, NULL, NULL));
    assert_true(result == 6);
    rj_context_destroy(context);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_request),
        cmocka_unit_test(short_innermost_extents),
        cmocka_unit_test(common_requests_are_in_stock),
        cmocka_unit_test(a_stream_of_shapes_takes_a_few_kernels),
        cmocka_unit_test(a_stream_of_batches_takes_a_few_kernels),
        cmocka_unit_test(bad_calls_write_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
