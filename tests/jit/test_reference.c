/* The judge is judged: known values must pass, and faults planted on purpose must not. */
#include "tests/support/check.h"
#include "tests/support/hard.h"
#include "tests/support/run.h"
#include "tests/support/unit.h"

#include <math.h>

static void halves_convert_both_ways(void **state) {
    (void)state;
    for (rj_dtype dtype = RJ_F16; dtype <= RJ_BF16; dtype++)
        for (uint64_t bits = 0; bits <= UINT16_MAX; bits++) {
            const quad value = element_value(dtype, bits);
            assert_true(quad_is_nan(value) || element_bits(dtype, value) == bits);
            assert_true(dtype == RJ_F16 || quad_is_nan(value) ||
                        value == element_value(RJ_F32, bits << 16));
        }
    assert_int_equal(element_bits(RJ_F16, 1), 0x3c00);
    assert_int_equal(element_bits(RJ_F16, 0x1p-24), 1);
    assert_int_equal(element_bits(RJ_F16, 2049), element_bits(RJ_F16, 2048));
    assert_int_equal(element_bits(RJ_F16, 2051), element_bits(RJ_F16, 2052));
    assert_int_equal(element_bits(RJ_F16, 65519), 0x7bff);
    assert_int_equal(element_bits(RJ_F16, 65520), 0x7c00);
}

static void store_result(trial *t, int output, quad value) {
    const rj_dtype dtype = t->inference.dtypes[output];
    element_store(dtype, t->outputs[output], 0, element_bits(dtype, value));
}

static void hard_values_pass_and_others_fail(void **state) {
    (void)state;
    for (const hard_input *hard = hard_inputs; hard < hard_inputs + hard_input_count; hard++) {
        if (hard_count(hard) > 100000)
            continue;
        test_request request = hard_request(hard);
        layout_plain(&request, FORM_STRIDED, 1, hard_count(hard));
        trial t;
        assert_true(trial_make(&t, &request));
        hard_fill(&t, hard);
        for (int i = 0; i < request.op.stats.count; i++)
            store_result(&t, i, hard->results[i].value);
        if (!check_outputs(&t) || !hard_check(&t, hard))
            fail_msg("hard input %td: %s", hard - hard_inputs, t.failure);
        store_result(&t, 0, 77);
        assert_false(check_outputs(&t));
        assert_false(hard_check(&t, hard));
        trial_free(&t);
    }
}

static bool admits(const rj_op *op, rj_dtype dtype, const quad *values, int count, quad got) {
    static const int64_t positions[] = {0, 1, 2, 3};
    const rj_dtype result = op->out_dtype ? op->out_dtype : dtype;
    const slice_values slice = {op, dtype, count, values, .positions = positions};
    const exact_result exact = reference(op->stats.at[0], &slice, result);
    const allowed_range range = bounds_of(op->stats.at[0], &exact, dtype, result);
    return bounds_admit(&range, got);
}

static void every_statistic_of_a_small_slice(void **state) {
    (void)state;
    static const double wanted[STAT_COUNT + 1] = {[RJ_SUM] = 4,
                                                  [RJ_PROD] = -72,
                                                  [RJ_MEAN] = 1,
                                                  [RJ_VAR] = 8.5,
                                                  [RJ_STD] = 2.9154759474226504,
                                                  [RJ_MIN] = -4,
                                                  [RJ_MAX] = 3,
                                                  [RJ_ARGMIN] = 1,
                                                  [RJ_ARGMAX] = 0,
                                                  [RJ_ANY] = 1,
                                                  [RJ_ALL] = 1,
                                                  [RJ_COUNT] = 4,
                                                  [RJ_COUNT_NONZERO] = 4,
                                                  [RJ_L1] = 12,
                                                  [RJ_L2] = 6.164414002968976,
                                                  [RJ_SUM_SQUARE] = 38,
                                                  [RJ_ABS_MAX] = 4,
                                                  [RJ_LOG_SUM] = 1.3862943611198906,
                                                  [RJ_LOGSUMEXP] = 3.862379834820233,
                                                  [RJ_WEIGHT_SUM] = 4};
    const quad values[] = {3, -4, 2, 3};
    for (int stat = 1; stat <= STAT_COUNT; stat++) {
        const rj_op op = RJ_OP(.stats = RJ_STATS(stat));
        assert_true(admits(&op, RJ_F64, values, 4, wanted[stat]));
        assert_false(admits(&op, RJ_F64, values, 4, wanted[stat] + 1e-9));
        assert_false(admits(&op, RJ_F64, values, 4, wanted[stat] - 1e-9));
        assert_false(admits(&op, RJ_F64, values, 4, NAN));
    }
}

static void bounds_end_where_they_should(void **state) {
    (void)state;
    static const struct {
        rj_stat stat;
        rj_dtype input, result;
        long double values[2], inside, outside;
    } edges[] = {
        {RJ_SUM, RJ_F32, RJ_F32, {1, 0.5}, 1.5 + 0x1p-23, 1.5 + 0x2p-23},
        {RJ_SUM, RJ_F32, RJ_F32, {1, -1}, 0x1p-39, 0x1.1p-39},
        {RJ_SUM, RJ_F64, RJ_F64, {1, -1}, 0x1p-44, 0x1.1p-44},
        {RJ_SUM, RJ_BF16, RJ_F64, {1, -1}, 0x1p-17, 0x1.1p-17},
        {RJ_MEAN, RJ_F64, RJ_F32, {1, -1}, 0x1p-40, 0x1.1p-40},
        {RJ_VAR, RJ_F64, RJ_F64, {1, -1}, 1 + 0x1p-36, 1 + 0x1.1p-36},
        {RJ_VAR, RJ_F64, RJ_F64, {0.1, 0.1}, 0, DBL_TRUE_MIN},
        {RJ_PROD, RJ_F64, RJ_F64, {2, 0.5}, 1 + 0x3p-52, 1 + 0x4p-52},
        {RJ_LOGSUMEXP, RJ_F32, RJ_F32, {1, -INFINITY}, 1 + 0x8p-23, 1 + 0x9p-23},
        {RJ_LOG_SUM, RJ_F32, RJ_F32, {0.5, 0.5}, 0x1p-23, 0x1.1p-23},
        {RJ_LOG_SUM, RJ_F32, RJ_F32, {1, -2}, NAN, -INFINITY},
        {RJ_SUM, RJ_F16, RJ_F16, {60000, 60000}, INFINITY, 65504},
        {RJ_MEAN, RJ_F16, RJ_F16, {60000, 60000}, 60000, INFINITY},
        {RJ_SUM, RJ_I8, RJ_I8, {100, 100}, -56, 127},
        {RJ_SUM, RJ_F32, RJ_I8, {100, 100}, 127, -56},
        {RJ_SUM, RJ_F32, RJ_I8, {NAN, 1}, 0, 1},
        {RJ_MEAN, RJ_I8, RJ_I8, {-3, -4}, -3, -4},
        {RJ_MEAN, RJ_U64, RJ_U64, {UINT64_MAX, UINT64_MAX - 1}, UINT64_MAX - 1, UINT64_MAX},
        {RJ_MIN, RJ_I16, RJ_U8, {-5, 300}, 0, 251},
        {RJ_SUM, RJ_I8, RJ_BOOL, {-3, 3}, 0, 1},
    };
    for (int i = 0; i < COUNT_OF(edges); i++) {
        const rj_op op = RJ_OP(.stats = RJ_STATS(edges[i].stat), .out_dtype = edges[i].result);
        const quad values[] = {edges[i].values[0], edges[i].values[1]};
        if (!admits(&op, edges[i].input, values, 2, edges[i].inside) ||
            admits(&op, edges[i].input, values, 2, edges[i].outside))
            fail_msg("edge %d is misplaced", i);
    }
}

static void quantized_halves_go_away_from_zero(void **state) {
    (void)state;
    rj_op op = RJ_OP(.stats = RJ_STATS(RJ_MEAN), .in_quantization = RJ_QUANTIZED(0.1, 10),
                     .out_quantization = RJ_QUANTIZED(0.1, 100));
    assert_true(admits(&op, RJ_U8, (quad[]){12, 13}, 2, 103));
    assert_true(admits(&op, RJ_U8, (quad[]){7, 8}, 2, 97));
    assert_true(admits(&op, RJ_U8, (quad[]){255, 255}, 2, 255));
    op.out_quantization.scale = nextafter(0.1, 1);
    assert_true(admits(&op, RJ_U8, (quad[]){12, 13}, 2, 102));
    assert_false(admits(&op, RJ_U8, (quad[]){12, 13}, 2, 103));
}

static int read_at, write_at;

/* Tiles three bytes twice, and strays as it is told. */
static void tile_by_hand(const void *const *inputs, void *const *outputs) {
    const volatile char *in = inputs[0];
    volatile char *out = outputs[0];
    (void)in[read_at];
    out[write_at] = 0;
    for (int i = 0; i < 6; i++)
        out[2 * i] = in[i % 3];
}

static void stray_reads_and_writes_are_caught(void **state) {
    (void)state;
    static const int strays[][2] = {{0, 0}, {-1, 0}, {3, 0}, {0, -1}, {0, 1}, {0, 11}};
    test_request request = request_of(RJ_U8);
    request.op = RJ_OP(.kind = RJ_TILE, .multiples = RJ_DIMS(2));
    request.input.shape = (rj_list)RJ_DIMS(3);
    request.options.out_strides = (rj_list)RJ_DIMS(2);
    trial t;
    assert_true(trial_make(&t, &request));
    trial_fill(&t, DATA_ANY_BITS, 1);
    for (int i = 0; i < COUNT_OF(strays); i++) {
        read_at = strays[i][0];
        write_at = strays[i][1];
        assert_int_equal(run_at_both_guards(&t, tile_by_hand) && check_outputs(&t), i == 0);
    }
    trial_place(&t, AGAINST_START, 0);
    assert_false(check_outputs(&t));
    trial_free(&t);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(halves_convert_both_ways),
        cmocka_unit_test(hard_values_pass_and_others_fail),
        cmocka_unit_test(every_statistic_of_a_small_slice),
        cmocka_unit_test(bounds_end_where_they_should),
        cmocka_unit_test(quantized_halves_go_away_from_zero),
        cmocka_unit_test(stray_reads_and_writes_are_caught),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
