/* Masks, weights, initial values and times in single calls and accumulators, with known results. */
#include "redjit.h"
#include "tests/shape/expect.h"
#include "tests/support/random.h"

#include <float.h>
#include <math.h>

#define SIDE(which, type, count) \
    RJ_TENSOR(.dtype = (type), .shape = RJ_DIMS(count), .role = (which))

static rj_context *context;

static double weighted(rj_op op, int count, const double *x, const double *w) {
    const rj_tensor inputs[] = {INPUT(RJ_F64, count), SIDE(RJ_WEIGHTS, RJ_F64, count)};
    double result = -1;
    expect_ok(rj_run(context, &op, inputs, (const void *[]){x, w}, 2, (void *[]){&result}, 1, NULL,
                     NULL));
    return result;
}

static void hard_weighted_inputs(void **state) {
    (void)state;
    static const struct {
        rj_stat stat;
        double x[2], w[2], wanted;
    } rows[] = {
        {RJ_SUM, {0x1p1000, 0x1p-1000}, {0x1p-1000, 0x1p1000}, 2},
        {RJ_SUM, {0x1p1000, -0x1p1000}, {0x1p30, 0x1p30}, 0},
        {RJ_SUM, {NAN, 1}, {0, 1}, NAN},
        {RJ_MEAN, {0x1p1000, 0x3p1000}, {0x1p1023, 0x1p1023}, 0x2p1000},
        {RJ_MEAN, {0x1p-1000, 0x3p-1000}, {0x1p-1074, 0x1p-1074}, 0x2p-1000},
        {RJ_MEAN, {1, 2}, {1, -1}, NAN},
        {RJ_MEAN, {1, 2}, {0, 0}, NAN},
        {RJ_VAR, {0.1, 0.1}, {0.3, 0.7}, 0},
        {RJ_VAR, {1e15, 1e15 + 4}, {1, 3}, 3},
        {RJ_STD, {0x1p1000, 0x3p1000}, {0x1p-900, 0x1p-900}, 0x1p1000},
        {RJ_L2, {0x3p600, 0x2p600}, {1, 4}, 0x5p600},
    };
    for (int i = 0; i < COUNT_OF(rows); i++) {
        const double got = weighted(RJ_OP(OF(rows[i].stat)), 2, rows[i].x, rows[i].w);
        if (isnan(rows[i].wanted) ? !isnan(got) : got != rows[i].wanted)
            fail_msg("row %d gives %a, not %a", i, got, rows[i].wanted);
    }
    const rj_op skipping = RJ_OP(OF(RJ_MEAN), .skip_nan = true);
    assert_true(weighted(skipping, 3, (double[]){1, NAN, 5}, (double[]){1, 100, 3}) == 4);
}

static void an_infinite_initial_value_beats_a_sum_beyond_range(void **state) {
    (void)state;
    double sum = 0;
    expect_ok(rj_run(context, &RJ_OP(OF(RJ_SUM), .initial = RJ_FLOAT(-INFINITY)), &INPUT(RJ_F64, 3),
                     (const void *[]){(double[]){DBL_MAX, DBL_MAX, DBL_MAX}}, 1, (void *[]){&sum},
                     1, NULL, NULL));
    assert_true(sum == -INFINITY);
}

static void an_initial_value_keeps_64_bits_beside_floats(void **state) {
    (void)state;
    const rj_op op = RJ_OP(OF(RJ_MIN), .out_dtype = RJ_U64, .initial = RJ_SIGNED(INT64_MAX));
    uint64_t least = 0;
    expect_ok(rj_run(context, &op, &INPUT(RJ_F64, 2), (const void *[]){(double[]){1e30, INFINITY}},
                     1, (void *[]){&least}, 1, NULL, NULL));
    assert_int_equal(least, INT64_MAX);
}

/* Each slice's weights are the last one's, moved on by one. Only one slice has the huge weight. */
static void slices_that_share_weights_keep_their_own_scales(void **state) {
    (void)state;
    enum { ROWS = 68, COLUMNS = 11, BF16_ONE = 0x3f80, BF16_2_TO_100 = 0x7180 };
    static const double zeros[ROWS * COLUMNS];
    uint16_t weights[ROWS + COLUMNS - 1];
    float sums[COLUMNS];
    for (int i = 0; i < COUNT_OF(weights); i++)
        weights[i] = i == ROWS + COLUMNS - 2 ? BF16_2_TO_100 : BF16_ONE;
    const rj_op op = RJ_OP(OF(RJ_WEIGHT_SUM), .axes = RJ_AXES(0), .out_dtype = RJ_F32);
    const rj_tensor inputs[] = {INPUT(RJ_F64, ROWS, COLUMNS),
                                RJ_TENSOR(.dtype = RJ_BF16, .shape = RJ_DIMS(ROWS, COLUMNS),
                                          .strides = RJ_DIMS(1, -1), .role = RJ_WEIGHTS)};
    for (uint32_t candidate = 0; candidate < 12; candidate++) {
        rj_kernel *kernel;
        expect_ok(rj_compile(context, &op, inputs, 2,
                             &RJ_OPTIONS(.cpu = "x86-64", .candidate = candidate), &kernel));
        rj_kernel_function(kernel)((const void *[]){zeros, weights + COLUMNS - 1},
                                   (void *[]){sums});
        rj_kernel_release(kernel);
        for (int i = 0; i < COLUMNS; i++)
            assert_true(sums[i] == (i ? ROWS : 0x1p100));
    }
}

static void the_mean_of_far_apart_dates(void **state) {
    (void)state;
    const int64_t dates[] = {INT64_MAX, INT64_MIN, INT64_MAX - 2, INT64_MAX - 4};
    rj_op op = RJ_OP(OF(RJ_MEAN), .time_type = "datetime64[ns]");
    for (int skips = 0; skips < 2; skips++) {
        int64_t mean = 0;
        op.skip_nan = skips;
        expect_ok(rj_run(context, &op, &INPUT(RJ_I64, 4), (const void *[]){dates}, 1,
                         (void *[]){&mean}, 1, NULL, NULL));
        assert_int_equal(mean, skips ? INT64_MAX - 2 : INT64_MIN);
    }
}

static void a_constant_comes_before_the_sides(void **state) {
    (void)state;
    const int64_t axis = 0;
    const rj_tensor inputs[] = {INPUT(RJ_I32, 2, 2), RJ_TENSOR(.dtype = RJ_I64, .values = &axis),
                                SIDE(RJ_INVERSE_MASK, RJ_BOOL, 2)};
    const void *data[] = {(int32_t[]){1, 2, 3, 4}, NULL, (bool[]){true, false}};
    int64_t sums[2] = {-1, -1};
    expect_ok(
        rj_run(context, &RJ_OP(OF(RJ_SUM)), inputs, data, 3, (void *[]){sums}, 1, NULL, NULL));
    assert_true(sums[0] == 0 && sums[1] == 6);
}

static void a_new_initial_value_compiles_nothing(void **state) {
    (void)state;
    rj_cache_info first = RJ_CACHE_INFO(), last = RJ_CACHE_INFO();
    for (int initial = 0; initial < 9; initial++) {
        int16_t most = -1;
        expect_ok(rj_run(context, &RJ_OP(OF(RJ_MAX), .initial = RJ_SIGNED(initial)),
                         &INPUT(RJ_I16, 3), (const void *[]){(int16_t[]){1, 4, 2}}, 1,
                         (void *[]){&most}, 1, NULL, NULL));
        assert_int_equal(most, initial > 4 ? initial : 4);
        expect_ok(rj_context_cache_info(context, initial ? &last : &first));
    }
    assert_int_equal(last.compiles, first.compiles);
}

/* Accumulators */

static rj_accumulator *start(rj_op op, rj_dtype weights) {
    const rj_tensor inputs[] = {INPUT(RJ_F32, RJ_UNKNOWN), SIDE(RJ_WEIGHTS, weights, 1)};
    rj_accumulator *made;
    expect_ok(rj_accumulator_create(context, &op, inputs, weights ? 2 : 1, NULL, &made));
    return made;
}

/* `elements` may be NULL, for a batch with no side. */
static rj_status add_pair(rj_accumulator *to, float first, float second, rj_tensor side,
                          const void *elements) {
    return rj_accumulator_update(to, (rj_tensor[]){INPUT(RJ_F32, 2), side},
                                 (const void *[]){(float[]){first, second}, elements},
                                 elements ? 2 : 1, NULL, NULL);
}

static void masked_and_unmasked_batches_mix(void **state) {
    (void)state;
    const rj_op op = RJ_OP(OF(RJ_SUM, RJ_MEAN, RJ_ARGMAX, RJ_COUNT), .initial = RJ_SIGNED(100));
    const rj_tensor mask = SIDE(RJ_MASK, RJ_BOOL, 2);
    for (int masked = 0; masked < 4; masked++) {
        rj_accumulator *halves[] = {start(op, RJ_DTYPE_UNSET), start(op, RJ_DTYPE_UNSET)};
        for (int batch = 0; batch < 4; batch++)
            expect_ok(batch == masked
                          ? add_pair(halves[batch / 2], NAN, 9, mask, (bool[]){false, true})
                          : add_pair(halves[batch / 2], 1, 3, mask, NULL));
        expect_ok(rj_accumulator_merge(halves[0], halves[1]));
        float sum, mean;
        int64_t index, count;
        expect_ok(rj_accumulator_read(halves[0], (void *[]){&sum, &mean, &index, &count}, 4));
        assert_true(sum == 121 && mean == 3 && index == 2 * masked + 1 && count == 7);
        assert_int_equal(rj_accumulator_count(halves[0]), 8);
        rj_accumulator_destroy(halves[0]);
        rj_accumulator_destroy(halves[1]);
    }
}

static void weights_are_declared_and_then_needed(void **state) {
    (void)state;
    const rj_op op = RJ_OP(OF(RJ_MEAN));
    const rj_tensor weights = SIDE(RJ_WEIGHTS, RJ_U8, 2);
    const uint8_t elements[] = {1, 3};
    rj_accumulator *plain = start(op, RJ_DTYPE_UNSET), *weighing = start(op, RJ_U8);
    rj_tensor told = RJ_TENSOR();
    expect_ok(rj_accumulator_input(weighing, 1, &told));
    assert_true(told.dtype == RJ_U8 && told.role == RJ_WEIGHTS);
    expect_refusal(rj_accumulator_input(plain, 1, &told), RJ_ERROR_ARGUMENT, "1 input");
    expect_ok(add_pair(weighing, 1, 5, weights, elements));
    expect_refusal(add_pair(plain, 1, 5, weights, elements), RJ_ERROR_ARGUMENT, "weights");
    expect_refusal(add_pair(weighing, 1, 5, weights, NULL), RJ_ERROR_ARGUMENT, "weights");
    expect_refusal(add_pair(weighing, 1, 5, SIDE(RJ_WEIGHTS, RJ_I8, 2), elements), RJ_ERROR_TYPE,
                   "i8");
    expect_refusal(rj_accumulator_merge(weighing, plain), RJ_ERROR_TYPE, "weights");
    float mean;
    expect_ok(rj_accumulator_read(weighing, (void *[]){&mean}, 1));
    assert_true(mean == 4);
    rj_accumulator_destroy(plain);
    rj_accumulator_destroy(weighing);
}

static void weights_that_never_came(void **state) {
    (void)state;
    rj_accumulator *a = start(RJ_OP(OF(RJ_SUM, RJ_VAR, RJ_WEIGHT_SUM)), RJ_F32);
    float sum = 1, var = 1, weight = 1;
    expect_ok(rj_accumulator_read(a, (void *[]){&sum, &var, &weight}, 3));
    assert_true(sum == 0 && isnan(var) && weight == 0);
    rj_accumulator_destroy(a);
}

static int saved_version(const rj_accumulator *accumulator) {
    void *bytes;
    size_t size;
    expect_ok(rj_accumulator_save(accumulator, &bytes, &size));
    const int version = ((const unsigned char *)bytes)[8];
    rj_free(bytes);
    return version;
}

static void a_refused_mask_leaves_no_trace(void **state) {
    (void)state;
    rj_accumulator *a = start(RJ_OP(OF(RJ_MEAN)), RJ_DTYPE_UNSET);
    const bool chosen[] = {true, false, true};
    expect_refusal(add_pair(a, 1, 2, SIDE(RJ_MASK, RJ_BOOL, 3), chosen), RJ_ERROR_ARGUMENT, "(3)");
    assert_int_equal(saved_version(a), 2);
    expect_ok(add_pair(a, 1, 2, SIDE(RJ_MASK, RJ_BOOL, 2), chosen));
    assert_int_equal(saved_version(a), 3);
    rj_accumulator_destroy(a);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(hard_weighted_inputs),
        cmocka_unit_test(an_infinite_initial_value_beats_a_sum_beyond_range),
        cmocka_unit_test(an_initial_value_keeps_64_bits_beside_floats),
        cmocka_unit_test(slices_that_share_weights_keep_their_own_scales),
        cmocka_unit_test(the_mean_of_far_apart_dates),
        cmocka_unit_test(a_constant_comes_before_the_sides),
        cmocka_unit_test(a_new_initial_value_compiles_nothing),
        cmocka_unit_test(masked_and_unmasked_batches_mix),
        cmocka_unit_test(weights_are_declared_and_then_needed),
        cmocka_unit_test(weights_that_never_came),
        cmocka_unit_test(a_refused_mask_leaves_no_trace),
    };
    if (rj_context_create(NULL, &context) != RJ_OK)
        return 1;
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    rj_context_destroy(context);
    return failures;
}
