#include "tests/shape/expect.h"

static rj_op parse(const char *text) {
    rj_op op = RJ_OP(.axes = RJ_AXES(7));
    expect_ok(rj_op_parse(text, &op));
    assert_false(op.axes.set);
    return op;
}

#define expect_stats(text, ...)                                            \
    do {                                                                   \
        const rj_stats expected_ = RJ_STATS(__VA_ARGS__);                  \
        const rj_op parsed_ = parse(text);                                 \
        assert_memory_equal(&parsed_.stats, &expected_, sizeof expected_); \
    } while (0)

static void every_name_parses_back(void **state) {
    (void)state;
    for (rj_dtype dtype = RJ_BOOL; dtype <= RJ_F64; dtype++) {
        rj_dtype parsed;
        expect_ok(rj_dtype_parse(rj_dtype_name(dtype), &parsed));
        assert_int_equal(parsed, dtype);
    }
    for (rj_stat stat = RJ_SUM; (int)stat <= STAT_COUNT; stat++) {
        rj_stat parsed;
        expect_ok(rj_stat_parse(rj_stat_name(stat), &parsed));
        assert_int_equal(parsed, stat);
        expect_stats(rj_stat_name(stat), stat);
    }
}

static void values_outside_the_enums_have_no_name(void **state) {
    (void)state;
    assert_null(rj_dtype_name(RJ_DTYPE_UNSET));
    assert_null(rj_dtype_name((rj_dtype)-1));
    assert_int_equal(rj_dtype_size((rj_dtype)99), 0);
    assert_null(rj_stat_name((rj_stat)0));
    assert_null(rj_stat_name((rj_stat)-1));
}

static void case_and_spaces_do_not_count(void **state) {
    (void)state;
    rj_dtype dtype;
    expect_ok(rj_dtype_parse(" BFloat16\r\n", &dtype));
    assert_int_equal(dtype, RJ_BF16);
    expect_stats(" Min , MAX,mean ", RJ_MIN, RJ_MAX, RJ_MEAN);
    assert_int_equal(parse("Tile ").kind, RJ_TILE);
}

static void pairs_and_nan_forms(void **state) {
    (void)state;
    expect_stats("var_mean", RJ_VAR, RJ_MEAN);
    expect_stats("std_mean,min_max", RJ_STD, RJ_MEAN, RJ_MIN, RJ_MAX);
    expect_stats("nanargmax,nanvar_mean", RJ_ARGMAX, RJ_VAR, RJ_MEAN);
    assert_true(parse("nanmean").skip_nan);
    assert_false(parse("mean").skip_nan);
}

static void unknown_names_list_the_known(void **state) {
    (void)state;
    rj_dtype dtype;
    rj_stat stat;
    rj_op op = RJ_OP(.kind = RJ_REDUCE);
    expect_refusal(rj_dtype_parse("f8", &dtype), RJ_ERROR_ARGUMENT, "'f8'; the types are bool, i8");
    expect_refusal(rj_stat_parse("avg", &stat), RJ_ERROR_ARGUMENT, "'avg'; the statistics are sum");
    expect_refusal(rj_op_parse("mode", &op), RJ_ERROR_ARGUMENT, "unknown op 'mode'");
    assert_non_null(strstr(rj_last_error(), "var_mean, std_mean, min_max"));

    char endless[4096] = "";
    memset(endless, 'x', sizeof endless - 1);
    expect_refusal(rj_op_parse(endless, &op), RJ_ERROR_ARGUMENT, "such as nanmean");
}

static void bad_op_text_leaves_the_op_alone(void **state) {
    (void)state;
    rj_op op = RJ_OP(OF(RJ_L2));
    expect_refusal(rj_op_parse("", &op), RJ_ERROR_ARGUMENT, "unknown op ''");
    expect_refusal(rj_op_parse("sum,", &op), RJ_ERROR_ARGUMENT, "unknown op ''");
    expect_refusal(rj_op_parse("nan", &op), RJ_ERROR_ARGUMENT, "unknown op 'nan'");
    expect_refusal(rj_op_parse("sum,tile", &op), RJ_ERROR_ARGUMENT, "give tile alone");
    expect_refusal(rj_op_parse("mean,var_mean", &op), RJ_ERROR_ARGUMENT, "mean is repeated");
    expect_refusal(rj_op_parse("min,nanmax", &op), RJ_ERROR_ARGUMENT, "'nanmax' treats NaN unlike");
    assert_int_equal(op.stats.count, 1);
    assert_int_equal(op.stats.at[0], RJ_L2);
}

static void null_pointers(void **state) {
    (void)state;
    expect_refusal(rj_op_parse(NULL, &RJ_OP(.kind = RJ_TILE)), RJ_ERROR_ARGUMENT, "text is NULL");
    expect_refusal(rj_op_parse("sum", NULL), RJ_ERROR_ARGUMENT, "op is NULL");
    expect_refusal(rj_dtype_parse("f32", NULL), RJ_ERROR_ARGUMENT, "dtype is NULL");
    expect_refusal(rj_stat_parse(NULL, &(rj_stat){RJ_SUM}), RJ_ERROR_ARGUMENT, "name is NULL");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_name_parses_back),
        cmocka_unit_test(values_outside_the_enums_have_no_name),
        cmocka_unit_test(case_and_spaces_do_not_count),
        cmocka_unit_test(pairs_and_nan_forms),
        cmocka_unit_test(unknown_names_list_the_known),
        cmocka_unit_test(bad_op_text_leaves_the_op_alone),
        cmocka_unit_test(null_pointers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
