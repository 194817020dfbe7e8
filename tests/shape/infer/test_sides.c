/* What inference makes of masks, weights, initial values and times, and what it refuses. */
#include "tests/shape/expect.h"
#include "tests/support/random.h"

#include <math.h>

#define SIDE(which, type, ...) \
    RJ_TENSOR(.dtype = (type), .shape = RJ_DIMS(__VA_ARGS__), .role = (which))
#define MASK(...) SIDE(RJ_MASK, RJ_BOOL, __VA_ARGS__)
#define INFER(op, ...) \
    rj_infer(&(op), (rj_tensor[]){__VA_ARGS__}, COUNT_OF(((rj_tensor[]){__VA_ARGS__})), &result)

static rj_inference result = {.size = sizeof result};

static void sides_must_broadcast_to_the_data(void **state) {
    (void)state;
    const rj_op sum = RJ_OP(OF(RJ_SUM), .axes = RJ_AXES(0));
    const rj_tensor x = INPUT(RJ_F32, 4, 3);
    expect_ok(INFER(sum, x, MASK(4, 1), SIDE(RJ_WEIGHTS, RJ_F32, 3)));
    assert_true(result.shape.count == 1 && result.shape.at[0] == 3);
    expect_refusal(INFER(sum, x, MASK(4)), RJ_ERROR_ARGUMENT,
                   "shape (4) of the mask does not broadcast to shape (4, 3) of the data");
    expect_refusal(INFER(sum, x, SIDE(RJ_WEIGHTS, RJ_U8, 1, 4, 3)), RJ_ERROR_ARGUMENT,
                   "shape (1, 4, 3) of the weights does not broadcast to shape (4, 3)");
    expect_refusal(INFER(sum, INPUT(RJ_F32, 4, 1), MASK(4, 3)), RJ_ERROR_ARGUMENT, "(4, 1)");
    expect_refusal(INFER(sum, x, MASK(-2)), RJ_ERROR_ARGUMENT, "the mask: ");
}

static void roles_must_make_sense(void **state) {
    (void)state;
    const rj_op sum = RJ_OP(OF(RJ_SUM));
    const rj_op tile = RJ_OP(.kind = RJ_TILE, .multiples = RJ_DIMS(2));
    const rj_tensor x = INPUT(RJ_F32, 3);
    expect_refusal(INFER(sum, x, SIDE(RJ_MASK, RJ_U8, 3)), RJ_ERROR_TYPE,
                   "the mask has type u8, but must be bool");
    expect_refusal(INFER(sum, MASK(3), x), RJ_ERROR_ARGUMENT, "the data come first");
    expect_refusal(INFER(sum, x, MASK(3), MASK(3)), RJ_ERROR_ARGUMENT, "two inputs");
    expect_refusal(INFER(sum, x, MASK(3), x), RJ_ERROR_ARGUMENT, "inputs[2] has role 0");
    expect_refusal(INFER(sum, x, SIDE((rj_tensor_role)9, RJ_BOOL, 3)), RJ_ERROR_ARGUMENT, "role 9");
    expect_refusal(INFER(sum, RJ_TENSOR(.dtype = RJ_F32, .reserved = 1)), RJ_ERROR_ARGUMENT,
                   "reserved");
    expect_refusal(INFER(tile, x, MASK(3)), RJ_ERROR_ARGUMENT, "tile takes no mask");
    expect_refusal(
        INFER(tile, RJ_TENSOR(.dtype = RJ_F32, .shape = RJ_DIMS(3), .byte_swapped = true)),
        RJ_ERROR_ARGUMENT, "byte_swapped");
    expect_refusal(INFER(RJ_OP(OF(RJ_MEAN, RJ_MAX)), x, SIDE(RJ_WEIGHTS, RJ_F32, 3)),
                   RJ_ERROR_ARGUMENT, "max takes no weights");
    expect_refusal(INFER(RJ_OP(OF(RJ_ARGMAX), .index_dtype = RJ_U32), x, MASK(3)), RJ_ERROR_TYPE,
                   "all masked out");
}

static void weights_promote_results_as_in_numpy(void **state) {
    (void)state;
    static const struct {
        rj_dtype data, weights, sum, mean;
    } rows[] = {
        {RJ_F32, RJ_F32, RJ_F32, RJ_F32},  {RJ_F32, RJ_F64, RJ_F64, RJ_F64},
        {RJ_U8, RJ_F32, RJ_F32, RJ_F64},   {RJ_F32, RJ_I16, RJ_F32, RJ_F32},
        {RJ_F32, RJ_I32, RJ_F64, RJ_F64},  {RJ_F16, RJ_BOOL, RJ_F16, RJ_F16},
        {RJ_F16, RJ_BF16, RJ_F32, RJ_F32}, {RJ_U8, RJ_U16, RJ_U64, RJ_F64},
        {RJ_U8, RJ_I8, RJ_I64, RJ_F64},    {RJ_U64, RJ_I8, RJ_F64, RJ_F64},
    };
    for (int i = 0; i < COUNT_OF(rows); i++) {
        expect_ok(INFER(RJ_OP(OF(RJ_SUM, RJ_MEAN, RJ_WEIGHT_SUM, RJ_COUNT)), INPUT(rows[i].data, 3),
                        SIDE(RJ_WEIGHTS, rows[i].weights, 3)));
        assert_int_equal(result.dtypes[0], rows[i].sum);
        assert_int_equal(result.dtypes[1], rows[i].mean);
        assert_int_equal(result.dtypes[2], rows[i].mean);
        assert_int_equal(result.dtypes[3], RJ_I64);
    }
}

static void an_initial_value_must_fit_a_result(void **state) {
    (void)state;
    const rj_tensor x = INPUT(RJ_U8, 0);
    expect_refusal(INFER(RJ_OP(OF(RJ_MAX)), x), RJ_ERROR_ARGUMENT, "empty slice");
    expect_ok(INFER(RJ_OP(OF(RJ_MAX, RJ_MEAN), .initial = RJ_FLOAT(255)), x));
    expect_refusal(INFER(RJ_OP(OF(RJ_MAX, RJ_ARGMAX), .initial = RJ_SIGNED(1)), x),
                   RJ_ERROR_ARGUMENT, "argmax of an empty slice");
    expect_refusal(INFER(RJ_OP(OF(RJ_MAX), .initial = RJ_SIGNED(256)), x), RJ_ERROR_TYPE,
                   "initial is 256, which the u8 result of max cannot hold");
    expect_refusal(INFER(RJ_OP(OF(RJ_SUM), .initial = RJ_FLOAT(0.5)), x), RJ_ERROR_TYPE, "0.5");
    expect_refusal(INFER(RJ_OP(OF(RJ_MIN), .initial = RJ_FLOAT(NAN)), x), RJ_ERROR_TYPE, "nan");
    expect_refusal(INFER(RJ_OP(OF(RJ_MAX), .initial = RJ_SIGNED(2)), INPUT(RJ_BOOL, 1)),
                   RJ_ERROR_TYPE, "bool result");
    expect_refusal(INFER(RJ_OP(OF(RJ_MEAN), .initial = RJ_SIGNED(0)), x), RJ_ERROR_ARGUMENT,
                   "only sum, prod, min and max");
    expect_refusal(INFER(RJ_OP(OF(RJ_SUM), .initial = {.real = 1}), x), RJ_ERROR_ARGUMENT,
                   "RJ_FLOAT");
}

static void times_have_only_some_statistics(void **state) {
    (void)state;
    const rj_tensor x = INPUT(RJ_I64, 3);
    expect_ok(INFER(RJ_OP(OF(RJ_MEAN), .time_type = "datetime64[D]"), x));
    assert_int_equal(result.dtypes[0], RJ_I64);
    expect_ok(INFER(RJ_OP(OF(RJ_SUM), .time_type = "timedelta64"), x));
    expect_refusal(INFER(RJ_OP(OF(RJ_SUM), .time_type = "datetime64[D]"), x), RJ_ERROR_TYPE,
                   "datetime64[D] has no sum");
    expect_refusal(INFER(RJ_OP(OF(RJ_VAR), .time_type = "timedelta64[s]"), x), RJ_ERROR_TYPE,
                   "has no var");
    const rj_op mean = RJ_OP(OF(RJ_MEAN), .time_type = "datetime64[s]");
    expect_refusal(INFER(mean, INPUT(RJ_F64, 3)), RJ_ERROR_TYPE, "they are f64");
    expect_refusal(INFER(mean, x, SIDE(RJ_WEIGHTS, RJ_F32, 3)), RJ_ERROR_TYPE, "no weights");
    expect_refusal(INFER(RJ_OP(OF(RJ_MIN), .out_dtype = RJ_F64, .time_type = "datetime64[s]"), x),
                   RJ_ERROR_TYPE, "out_dtype is f64");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sides_must_broadcast_to_the_data),
        cmocka_unit_test(roles_must_make_sense),
        cmocka_unit_test(weights_promote_results_as_in_numpy),
        cmocka_unit_test(an_initial_value_must_fit_a_result),
        cmocka_unit_test(times_have_only_some_statistics),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
