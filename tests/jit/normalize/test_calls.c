/* What a call of a normalisation refuses, which kernel it gets, and how it stores. */
#include "runtime/cache/kernel.h"
#include "runtime/code/stock.h"
#include "tests/jit/flexible/family.h"
#include "tests/shape/expect.h"
#include "tests/support/layout.h"
#include "tests/support/norm_draw.h"
#include "tests/support/sides.h"
#include "tests/support/ways.h"

#include <math.h>

enum { ROWS = 4, COLUMNS = 6, ROOM = 4 * ROWS * COLUMNS };

typedef enum { EXACT, FLEXIBLE, PREPARED, ONE_CALL, WAYS } way;

static rj_context *context;
static float memory[ROOM];

/* Of ROWS by COLUMNS at `memory`, with rows twice as far apart as they are long. */
static rj_status run_by(way by, rj_op op, rj_list out_strides, void *const *outputs) {
    const rj_list shape = RJ_DIMS(ROWS, COLUMNS);
    const rj_list strides = RJ_DIMS(2 * COLUMNS, 1);
    const rj_tensor inputs[] = {
        RJ_TENSOR(.dtype = RJ_F32, .shape = shape,
                  .strides = by == FLEXIBLE ? (rj_list)RJ_DIMS(RJ_UNKNOWN, 1) : strides),
        RJ_TENSOR(.dtype = RJ_F32, .shape = RJ_DIMS(COLUMNS), .role = RJ_WEIGHTS)};
    const void *data[] = {memory, memory + ROOM - COLUMNS};
    const rj_options options = RJ_OPTIONS(.out_strides = out_strides, .flexible = by == FLEXIBLE);
    const size_t count = op.with_stats ? 3 : 1;
    for (int i = 0; i < ROOM; i++)
        memory[i] = (float)(i % 2);
    if (by == ONE_CALL)
        return rj_run(context, &op, inputs, data, 2, outputs, count, &options, NULL);
    rj_kernel *kernel;
    expect_ok(
        (by == PREPARED ? rj_prepare : rj_compile)(context, &op, inputs, 2, &options, &kernel));
    const rj_run_options call = RJ_RUN_OPTIONS(.shape = shape, .strides = strides);
    const rj_status status =
        rj_kernel_run(kernel, data, 2, outputs, count, by == FLEXIBLE ? &call : NULL);
    rj_kernel_release(kernel);
    return status;
}

static void expect_overlap(rj_status status, const char *words) {
    expect_refusal(status, RJ_ERROR_ARGUMENT, words);
    for (int i = 0; i < ROOM; i++)
        assert_true(memory[i] == (float)(i % 2));
}

static void an_output_may_be_the_data_or_lie_between_their_rows(void **state) {
    (void)state;
    const rj_op op = RJ_OP(.kind = RJ_LAYER_NORM, .eps = RJ_REAL(0));
    for (way by = 0; by < WAYS; by++)
        for (int start = 0; start <= COLUMNS; start += COLUMNS) {
            expect_ok(run_by(by, op, (rj_list)RJ_DIMS(2 * COLUMNS, 1), (void *[]){memory + start}));
            const float *last_row = memory + start + (ROWS - 1) * 2 * COLUMNS;
            assert_true(last_row[0] == 0 && last_row[1] == 1 && signbit(last_row[0]));
        }
}

static void any_other_overlap_is_refused(void **state) {
    (void)state;
    const rj_op op = RJ_OP(.kind = RJ_LAYER_NORM);
    const rj_op narrow = RJ_OP(.kind = RJ_LAYER_NORM, .out_dtype = RJ_F16);
    const rj_op with_stats = RJ_OP(.kind = RJ_LAYER_NORM, .with_stats = true);
    const rj_list same = RJ_DIMS(2 * COLUMNS, 1);
    const char *in_part = "outputs[0] overlaps the data in part";
    float spare[2 * ROWS * COLUMNS], stats[2 * ROWS];
    for (way by = 0; by < WAYS; by++) {
        expect_overlap(run_by(by, op, same, (void *[]){memory + 1}), in_part);
        expect_overlap(run_by(by, op, same, (void *[]){memory + COLUMNS + 1}), in_part);
        expect_overlap(run_by(by, op, same, (void *[]){memory + 2 * COLUMNS}), in_part);
        expect_overlap(run_by(by, op, (rj_list){0}, (void *[]){memory}), in_part);
        expect_overlap(
            run_by(by, op, (rj_list)RJ_DIMS(2 * COLUMNS, -1), (void *[]){memory + COLUMNS - 1}),
            in_part);
        expect_overlap(run_by(by, narrow, same, (void *[]){memory}), in_part);
        expect_overlap(run_by(by, op, (rj_list){0}, (void *[]){memory + ROOM - ROWS * COLUMNS}),
                       "outputs[0] overlaps the weights");
        expect_overlap(run_by(by, with_stats, same, (void *[]){spare, memory, stats}),
                       "outputs[1] overlaps the data");
        expect_overlap(run_by(by, with_stats, same, (void *[]){spare, stats, stats + 1}),
                       "outputs[2] overlaps outputs[1]");
    }
}

static void empty_slices_need_no_result(void **state) {
    (void)state;
    float lengths[2] = {7, 7};
    expect_ok(rj_run(context, &RJ_OP(.kind = RJ_NORMALIZE, .with_stats = true),
                     &INPUT(RJ_F32, 2, 0), (const void *[]){NULL}, 1, (void *[]){NULL, lengths}, 2,
                     NULL, NULL));
    assert_true(lengths[0] == 0 && lengths[1] == 0);
}

static void an_accumulator_refuses(void **state) {
    (void)state;
    rj_accumulator *accumulator;
    expect_refusal(rj_accumulator_create(context, &RJ_OP(.kind = RJ_SOFTMAX), &INPUT(RJ_F32, 2, 3),
                                         1, NULL, &accumulator),
                   RJ_ERROR_ARGUMENT, "takes a reduction, but the op is softmax");
}

/* A transformer's nodes, for any batch and length. */
static bool stock_case(sweep_case *c) {
    enum { BATCH = 1, HEADS = 2, QUERIES = 4 };
    test_request request = request_of(RJ_F32);
    request.input.shape =
        (rj_list)RJ_DIMS(random_between(&c->rng, 1, 3), random_between(&c->rng, 1, 3),
                         random_between(&c->rng, 1, 9), 2 + draw_extent(&c->rng, 200));
    norm_choose(&request, (int)(c->index % (NORM_COUNT - 1)));
    request.options.no_compile = true;
    const rj_kind kind = request.op.kind;
    const int64_t sides = random_below(&c->rng, 3);
    *(is_softmax(&request.op) ? &request.op.scale : &request.op.eps) =
        (rj_real)RJ_REAL(random_fraction(&c->rng));
    if (sides > 0 && kind <= RJ_RMS_NORM)
        add_side(&request, RJ_WEIGHTS, RJ_F32, BATCH | HEADS | QUERIES);
    if (sides > 1 && kind == RJ_LAYER_NORM)
        add_side(&request, RJ_BIAS, RJ_F32, BATCH | HEADS | QUERIES);
    if (sides > 0 && kind == RJ_SOFTMAX)
        add_side(&request, RJ_MASK, RJ_BOOL, HEADS | QUERIES);
    return try_by_policy(c, &request);
}

static void pooling_is_in_stock_too(void **state) {
    (void)state;
    if (!rj_stock_target())
        skip();
    for (int64_t batch = 1; batch <= 3; batch += 2) {
        const rj_tensor inputs[] = {
            INPUT(RJ_F32, batch, 50, 384),
            RJ_TENSOR(.dtype = RJ_BOOL, .shape = RJ_DIMS(batch, 50, 1), .role = RJ_MASK)};
        rj_kernel *kernel;
        expect_ok(rj_prepare(context, &RJ_OP(OF(RJ_MEAN), .axes = RJ_AXES(1)), inputs, 2,
                             &RJ_OPTIONS(.no_compile = true), &kernel));
        rj_kernel_release(kernel);
    }
}

static void the_last_axis_of_f32_is_in_stock(void **state) {
    (void)state;
    if (!rj_stock_target())
        skip();
    sweep("stock", 20 * NORM_COUNT, 200 * NORM_COUNT, stock_case);
}

/* With no least size, any call stores past the cache where its runs are whole lines. */
static bool bypass_case(sweep_case *c) {
    test_request request = request_of((rj_dtype)random_between(&c->rng, RJ_F16, RJ_F64));
    const int64_t inner = 16 * random_between(&c->rng, 1, c->index % 5 ? 40 : 600);
    request.input.shape = (rj_list)RJ_DIMS(random_between(&c->rng, 2, 60000 / inner), inner);
    request.op.axes = (rj_list)RJ_AXES(random_below(&c->rng, 2));
    request.options.cpu = RANDOM_PICK(&c->rng, test_targets);
    norm_choose(&request, (int)(c->index % NORM_COUNT));
    norm_draw_attributes(&c->rng, &request);
    const test_inputs inputs = request_inputs(&request);
    if (!sweep_open(c, &request))
        return false;
    expect_ok(rj_prepare(c->context, &request.op, inputs.at, 1, &request.options, &c->kernel));
    ((rj_binding *)c->kernel->binding)->bypass_bytes = 0;
    sweep_fill(c);
    return verify_all_ways(c);
}

static void a_result_stored_past_the_cache_is_right(void **state) {
    (void)state;
    sweep("bypass", 4 * NORM_COUNT, 60 * NORM_COUNT, bypass_case);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_output_may_be_the_data_or_lie_between_their_rows),
        cmocka_unit_test(any_other_overlap_is_refused),
        cmocka_unit_test(empty_slices_need_no_result),
        cmocka_unit_test(an_accumulator_refuses),
        cmocka_unit_test(the_last_axis_of_f32_is_in_stock),
        cmocka_unit_test(pooling_is_in_stock_too),
        cmocka_unit_test(a_result_stored_past_the_cache_is_right),
    };
    if (rj_context_create(NULL, &context) != RJ_OK)
        return 1;
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    rj_context_destroy(context);
    return failures;
}
