/* What inference and op text make of a median or of quantiles, and what they refuse. */
#include "tests/shape/expect.h"

#include <math.h>

#define INFER(op, ...)                          \
    rj_infer(&(op), (rj_tensor[]){__VA_ARGS__}, \
             sizeof((rj_tensor[]){__VA_ARGS__}) / sizeof(rj_tensor), &result)
#define MEDIAN(...) RJ_OP(.kind = RJ_MEDIAN, __VA_ARGS__)
#define QUANTILE(...) RJ_OP(.kind = RJ_QUANTILE, __VA_ARGS__)
#define HALF .q = RJ_QUANTILES(0.5)

static rj_inference result = {.size = sizeof result};

static void each_quantile_is_an_output_of_a_reductions_shape(void **state) {
    (void)state;
    const rj_tensor x = INPUT(RJ_F16, 2, 3, 4);
    expect_ok(INFER(RJ_OP(.kind = RJ_MEDIAN), x));
    assert_true(result.output_count == 1 && result.shape.count == 0 &&
                result.reduced_axes.count == 3);
    expect_ok(INFER(
        QUANTILE(.q = RJ_QUANTILES(0.9, 0, 0.9), .axes = RJ_AXES(-1, 0), .keepdims = RJ_YES), x));
    assert_true(result.output_count == 3 && result.dtypes[2] == RJ_F16);
    assert_memory_equal(result.shape.at, ((int64_t[]){1, 3, 1}), 3 * sizeof(int64_t));
}

static void an_integer_keeps_its_type_only_if_the_result_is_an_element(void **state) {
    (void)state;
    const rj_tensor x = INPUT(RJ_U8, 4);
    for (rj_method method = 0; rj_method_name(method); method++) {
        const bool keeps = method == RJ_METHOD_LOWER || method == RJ_METHOD_HIGHER ||
                           method == RJ_METHOD_NEAREST || method == RJ_METHOD_INVERTED_CDF ||
                           method == RJ_METHOD_CLOSEST_OBSERVATION;
        expect_ok(INFER(QUANTILE(HALF, .method = method), x));
        assert_int_equal(result.dtypes[0], keeps ? RJ_U8 : RJ_F64);
    }
    expect_ok(INFER(MEDIAN(.dialect = RJ_TORCH), x));
    assert_int_equal(result.dtypes[0], RJ_U8);
    expect_ok(INFER(MEDIAN(.time_type = "datetime64[D]"), INPUT(RJ_I64, 4)));
    assert_int_equal(result.dtypes[0], RJ_I64);
}

static void refusals_name_their_cause(void **state) {
    (void)state;
    const rj_tensor x = INPUT(RJ_I32, 4);
    expect_refusal(INFER(RJ_OP(.kind = RJ_QUANTILE), x), RJ_ERROR_ARGUMENT, "quantile needs q");
    expect_refusal(INFER(QUANTILE(.q = RJ_QUANTILES(0.5, -0.1)), x), RJ_ERROR_ARGUMENT,
                   "q is -0.1, but");
    expect_refusal(INFER(QUANTILE(.q = RJ_QUANTILES(1 + DBL_EPSILON)), x), RJ_ERROR_ARGUMENT,
                   "q is 1.0000000000000002, but");
    expect_refusal(INFER(QUANTILE(.q = RJ_QUANTILES(NAN)), x), RJ_ERROR_ARGUMENT, "q is nan");
    expect_refusal(INFER(QUANTILE(.q = {33, {0}}), x), RJ_ERROR_ARGUMENT, "q has a count of 33");
    expect_refusal(INFER(QUANTILE(HALF, .method = 13), x), RJ_ERROR_ARGUMENT, "method is 13");
    expect_refusal(INFER(MEDIAN(HALF), x), RJ_ERROR_ARGUMENT, "median takes no q");
    expect_refusal(INFER(RJ_OP(OF(RJ_SUM), .method = RJ_METHOD_HAZEN), x), RJ_ERROR_ARGUMENT,
                   "takes no method");
    expect_refusal(INFER(MEDIAN(.out_dtype = RJ_I32), x), RJ_ERROR_TYPE, "needs a float type");
    expect_refusal(INFER(QUANTILE(HALF, .method = RJ_METHOD_LOWER, .out_dtype = RJ_I64), x),
                   RJ_ERROR_TYPE, "or the data's, i32");
    expect_refusal(INFER(QUANTILE(HALF, .method = RJ_METHOD_LOWER), INPUT(RJ_I32, 0)),
                   RJ_ERROR_ARGUMENT, "empty slice has no value in i32");
    expect_refusal(
        INFER(MEDIAN(.time_type = "datetime64[D]", .out_dtype = RJ_F64), INPUT(RJ_I64, 4)),
        RJ_ERROR_TYPE, "is a time");
    expect_refusal(
        INFER(RJ_OP(.kind = RJ_MEDIAN), x, RJ_TENSOR(.dtype = RJ_F32, .role = RJ_WEIGHTS)),
        RJ_ERROR_ARGUMENT, "median takes no weights");
}

static void op_text_reads_back(void **state) {
    (void)state;
    const rj_op op =
        QUANTILE(.q = RJ_QUANTILES(0.1, 1.0 / 3, 1), .method = RJ_METHOD_HAZEN, .skip_nan = true);
    char text[RJ_OP_TEXT_SIZE];
    rj_op read = RJ_OP();
    expect_ok(rj_op_format(&op, text, sizeof text));
    assert_string_equal(text,
                        "v1:quantile(skip_nan=true, q=[0.1,0.3333333333333333,1], method=hazen)");
    expect_ok(rj_op_parse(text, &read));
    assert_true(rj_op_equal(&read, &op) && rj_op_hash(&read) == rj_op_hash(&op));
    read.q.at[2] = 0.5;
    assert_false(rj_op_equal(&read, &op));

    expect_ok(rj_op_parse("NanQuantile(q=0.5, method=Lower)", &read));
    assert_true(rj_op_equal(&read, &QUANTILE(HALF, .method = RJ_METHOD_LOWER, .skip_nan = true)));
    expect_ok(rj_op_parse("nanmedian", &read));
    assert_true(rj_op_equal(&read, &MEDIAN(.skip_nan = true)));
    expect_refusal(rj_op_parse("quantile(method=cubic)", &read), RJ_ERROR_ARGUMENT,
                   "the methods are linear, lower");
    expect_refusal(rj_op_parse("quantile(q=[0.5,", &read), RJ_ERROR_ARGUMENT, "cut off");
    expect_refusal(rj_op_parse("mean,median", &read), RJ_ERROR_ARGUMENT, "unknown op 'median'");
    expect_refusal(
        rj_op_parse(
            "quantile(q=[0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0])",
            &read),
        RJ_ERROR_LIMIT, "more than 32");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_quantile_is_an_output_of_a_reductions_shape),
        cmocka_unit_test(an_integer_keeps_its_type_only_if_the_result_is_an_element),
        cmocka_unit_test(refusals_name_their_cause),
        cmocka_unit_test(op_text_reads_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
