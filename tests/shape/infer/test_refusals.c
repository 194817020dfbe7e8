/* Each bad request gets its status, and a message with the argument and its value. */
#include "shape/plan/exact.h"
#include "tests/shape/expect.h"

#include <math.h>

#define MATRIX INPUT(RJ_F32, 4, 3)
#define SUM RJ_OP(OF(RJ_SUM))
#define TILE(...) RJ_OP(.kind = RJ_TILE, .multiples = RJ_DIMS(__VA_ARGS__))
#define TWO_TO(power) (INT64_C(1) << (power))

static rj_status infer(rj_op op, rj_tensor input) {
    rj_inference inference = RJ_INFERENCE();
    const rj_status status = rj_infer(&op, &input, 1, &inference);
    assert_true(status == RJ_OK || inference.output_count == 0);
    return status;
}

static rj_status plan(rj_op op, rj_tensor input, rj_list out_strides) {
    rj_plan made;
    return rj_plan_make(&op, &input, 1, &out_strides, &made);
}

static rj_tensor strided(rj_tensor input, rj_list strides) {
    input.strides = strides;
    return input;
}

static void null_pointers_and_wrong_counts(void **state) {
    (void)state;
    const rj_op op = SUM;
    const rj_tensor inputs[] = {MATRIX, MATRIX};
    rj_inference result = RJ_INFERENCE();
    expect_refusal(rj_infer(NULL, inputs, 1, &result), RJ_ERROR_ARGUMENT, "op is NULL");
    expect_refusal(rj_infer(&op, NULL, 1, &result), RJ_ERROR_ARGUMENT, "inputs is NULL");
    expect_refusal(rj_infer(&op, inputs, 1, NULL), RJ_ERROR_ARGUMENT, "inference is NULL");
    expect_refusal(rj_infer(&op, inputs, 0, &result), RJ_ERROR_ARGUMENT, "input_count is 0");
    expect_refusal(rj_infer(&op, inputs, 2, &result), RJ_ERROR_ARGUMENT, "input_count is 2");
}

static void structs_made_without_their_macros(void **state) {
    (void)state;
    expect_refusal(infer((rj_op){OF(RJ_SUM)}, MATRIX), RJ_ERROR_ARGUMENT, "op has size 0");
    expect_refusal(infer(SUM, (rj_tensor){.dtype = RJ_F32}), RJ_ERROR_ARGUMENT,
                   "inputs has size 0");
    expect_refusal(rj_infer(&SUM, &MATRIX, 1, &(rj_inference){0}), RJ_ERROR_ARGUMENT,
                   "inference has size 0");
    expect_refusal(infer(RJ_OP(OF(RJ_SUM), .axes = {.count = 1, .at = {1}}), MATRIX),
                   RJ_ERROR_ARGUMENT, "axes holds (1), but its `set` is false");
    expect_refusal(infer(RJ_OP(OF(RJ_VAR), .correction = {.value = 1}), MATRIX), RJ_ERROR_ARGUMENT,
                   "correction holds 1, but its `set` is false");
}

static void values_outside_their_enums(void **state) {
    (void)state;
    expect_refusal(infer(RJ_OP(.kind = (rj_kind)99), MATRIX), RJ_ERROR_ARGUMENT, "kind is 99");
    expect_refusal(infer(RJ_OP(OF(RJ_SUM, (rj_stat)99)), MATRIX), RJ_ERROR_ARGUMENT,
                   "stats[1] is 99");
    expect_refusal(infer(RJ_OP(OF(RJ_SUM), .keepdims = (rj_flag)3), MATRIX), RJ_ERROR_ARGUMENT,
                   "keepdims is 3");
    expect_refusal(infer(RJ_OP(OF(RJ_SUM), .out_dtype = (rj_dtype)-1), MATRIX), RJ_ERROR_TYPE,
                   "out_dtype is -1");
    expect_refusal(infer(SUM, INPUT(RJ_DTYPE_UNSET, 3)), RJ_ERROR_TYPE, "dtype is 0");
}

static void lists_with_wild_counts(void **state) {
    (void)state;
    expect_refusal(infer(SUM, RJ_TENSOR(.dtype = RJ_U8, .shape = {.set = true, .count = 65})),
                   RJ_ERROR_LIMIT, "shape has a count of 65");
    expect_refusal(infer(RJ_OP(OF(RJ_SUM), .axes = {.set = true, .count = -1}), MATRIX),
                   RJ_ERROR_ARGUMENT, "axes has a count of -1");
    expect_refusal(infer(RJ_OP(.stats = {.count = 33}), MATRIX), RJ_ERROR_ARGUMENT,
                   "stats has a count of 33");
}

static void bad_axes(void **state) {
    (void)state;
    expect_refusal(infer(RJ_OP(OF(RJ_SUM), .axes = RJ_AXES(2)), MATRIX), RJ_ERROR_AXIS,
                   "axis 2 is out of range for an input of rank 2");
    expect_refusal(infer(RJ_OP(OF(RJ_SUM), .axes = RJ_AXES(-3)), MATRIX), RJ_ERROR_AXIS, "axis -3");
    expect_refusal(infer(RJ_OP(OF(RJ_SUM), .axes = RJ_AXES(TWO_TO(32))), MATRIX), RJ_ERROR_AXIS,
                   "axis 4294967296");
    expect_refusal(infer(RJ_OP(OF(RJ_SUM), .axes = RJ_AXES(0)), RJ_TENSOR(.dtype = RJ_F32)),
                   RJ_ERROR_AXIS, "rank 0");
    expect_refusal(infer(RJ_OP(OF(RJ_SUM), .axes = RJ_AXES(0, -2)), MATRIX), RJ_ERROR_ARGUMENT,
                   "axis 0 is repeated in axes (0, -2)");
}

static void negative_extents(void **state) {
    (void)state;
    expect_refusal(infer(SUM, INPUT(RJ_F32, 4, -3)), RJ_ERROR_ARGUMENT, "shape[1] is -3");
    expect_refusal(infer(TILE(-1, 2), MATRIX), RJ_ERROR_ARGUMENT, "multiples[0] is -1");
    expect_refusal(infer(RJ_OP(.kind = RJ_BROADCAST, .shape = RJ_DIMS(-2, 4, 3)), MATRIX),
                   RJ_ERROR_ARGUMENT, "op.shape[0] is -2");
}

static void sizes_that_overflow(void **state) {
    (void)state;
    expect_refusal(infer(SUM, INPUT(RJ_F32, TWO_TO(61))), RJ_ERROR_LIMIT,
                   "shape (2305843009213693952) is too large");
    expect_refusal(infer(SUM, INPUT(RJ_U8, 0, TWO_TO(32), TWO_TO(32))), RJ_ERROR_LIMIT,
                   "overflows");
    expect_refusal(infer(TILE(TWO_TO(62), 1), MATRIX), RJ_ERROR_LIMIT,
                   "multiples (4611686018427387904, 1) are too large");
    expect_refusal(infer(TILE(TWO_TO(30), TWO_TO(30)), MATRIX), RJ_ERROR_LIMIT,
                   "the output's shape (4294967296, 3221225472) is too large");
    expect_refusal(infer(RJ_OP(OF(RJ_SUM), .axes = RJ_EMPTY), INPUT(RJ_U8, TWO_TO(61))),
                   RJ_ERROR_LIMIT, "the output's shape");
}

static void kernels_have_a_lower_limit_than_inference(void **state) {
    (void)state;
    const rj_list dense = {0};
    expect_ok(infer(SUM, INPUT(RJ_U8, RJ_MAX_ELEMENTS + 1)));
    expect_ok(plan(SUM, INPUT(RJ_U8, RJ_MAX_ELEMENTS), dense));
    expect_refusal(plan(SUM, INPUT(RJ_U8, RJ_MAX_ELEMENTS + 1), dense), RJ_ERROR_LIMIT,
                   "the input's shape (281474976710657)");
    expect_refusal(plan(TILE(RJ_MAX_ELEMENTS), INPUT(RJ_U8, 2), dense), RJ_ERROR_LIMIT,
                   "the output's shape (562949953421312)");
}

static void a_long_list_leaves_room_for_the_reason(void **state) {
    (void)state;
    rj_tensor input = INPUT(RJ_U8, INT64_MAX);
    while (input.shape.count < RJ_MAX_RANK)
        input.shape.at[input.shape.count++] = INT64_MAX;
    expect_refusal(infer(SUM, input), RJ_ERROR_LIMIT, "807, ...) is too large");
}

static void bad_strides(void **state) {
    (void)state;
    expect_refusal(infer(SUM, strided(MATRIX, (rj_list)RJ_DIMS(1))), RJ_ERROR_ARGUMENT,
                   "strides (1) must have one entry for each axis of shape (4, 3)");
    expect_refusal(infer(SUM, strided(MATRIX, (rj_list)RJ_DIMS(TWO_TO(60), 1))), RJ_ERROR_LIMIT,
                   "strides (1152921504606846976, 1) are too large");
    expect_refusal(infer(SUM, strided(INPUT(RJ_U8, 2), (rj_list)RJ_DIMS(INT64_MIN))),
                   RJ_ERROR_LIMIT, "strides (-9223372036854775808)");
}

static void outputs_that_overlap(void **state) {
    (void)state;
    expect_ok(plan(TILE(1), MATRIX, (rj_list)RJ_DIMS(-3, 1)));
    expect_refusal(plan(TILE(1), MATRIX, (rj_list)RJ_DIMS(2, 1)), RJ_ERROR_ARGUMENT,
                   "out_strides (2, 1) may make elements of shape (4, 3) overlap");
    expect_refusal(plan(TILE(1), MATRIX, (rj_list)RJ_DIMS(1, 0)), RJ_ERROR_ARGUMENT, "overlap");
    expect_refusal(plan(SUM, MATRIX, (rj_list)RJ_DIMS(1)), RJ_ERROR_ARGUMENT,
                   "out_strides (1) must have one entry for each axis of shape ()");
}

static void attributes_that_do_not_suit_the_kind(void **state) {
    (void)state;
    expect_refusal(infer(RJ_OP(.kind = RJ_REDUCE), MATRIX), RJ_ERROR_ARGUMENT, "needs stats");
    expect_refusal(infer(RJ_OP(.kind = RJ_TILE), MATRIX), RJ_ERROR_ARGUMENT, "needs multiples");
    expect_refusal(infer(RJ_OP(OF(RJ_SUM), .multiples = RJ_DIMS(2)), MATRIX), RJ_ERROR_ARGUMENT,
                   "a reduction takes no multiples");
    expect_refusal(infer(RJ_OP(.kind = RJ_TILE, .axes = RJ_EMPTY, .multiples = RJ_DIMS(2)), MATRIX),
                   RJ_ERROR_ARGUMENT, "tile takes no axes");
    expect_refusal(infer(RJ_OP(OF(RJ_MIN, RJ_SUM, RJ_MIN)), MATRIX), RJ_ERROR_ARGUMENT,
                   "min is repeated");
}

static void shapes_that_do_not_fit(void **state) {
    (void)state;
    rj_op op = RJ_OP(.kind = RJ_BROADCAST, .shape = RJ_DIMS(8, 3));
    expect_refusal(infer(op, MATRIX), RJ_ERROR_ARGUMENT,
                   "(4, 3) does not broadcast to shape (8, 3)");
    op = RJ_OP(.kind = RJ_BROADCAST_GRADIENT, .shape = RJ_DIMS(1, 4, 3));
    expect_refusal(infer(op, MATRIX), RJ_ERROR_ARGUMENT, "(1, 4, 3) does not broadcast");
    op = RJ_OP(.kind = RJ_TILE_GRADIENT, .multiples = RJ_DIMS(2, 2));
    expect_refusal(infer(op, MATRIX), RJ_ERROR_ARGUMENT, "(2, 2) do not divide");
    expect_refusal(infer(op, INPUT(RJ_F32, 4)), RJ_ERROR_ARGUMENT, "(2, 2) outnumber");
    op.shape = (rj_list)RJ_DIMS(2, 3);
    expect_refusal(infer(op, MATRIX), RJ_ERROR_ARGUMENT, "does not give the input's shape (4, 3)");
    op = RJ_OP(.kind = RJ_TILE_GRADIENT, .multiples = RJ_DIMS(0));
    expect_refusal(infer(op, INPUT(RJ_F32, 0)), RJ_ERROR_ARGUMENT, "multiples (0) hold a 0");
}

static void extremes_of_nothing(void **state) {
    (void)state;
    static const rj_stat extremes[] = {RJ_MIN, RJ_MAX, RJ_ARGMIN, RJ_ARGMAX, RJ_ABS_MAX};
    for (size_t i = 0; i < sizeof extremes / sizeof extremes[0]; i++) {
        const rj_op op = RJ_OP(OF(RJ_SUM, extremes[i]), .axes = RJ_AXES(0));
        expect_refusal(infer(op, INPUT(RJ_F32, 0, 3)), RJ_ERROR_ARGUMENT, "of an empty slice");
        assert_non_null(strstr(rj_last_error(), rj_stat_name(extremes[i])));
    }
}

static void corrections_that_mean_nothing(void **state) {
    (void)state;
    expect_refusal(infer(RJ_OP(OF(RJ_VAR), .correction = RJ_REAL(NAN)), MATRIX), RJ_ERROR_ARGUMENT,
                   "correction is nan");
    expect_refusal(infer(RJ_OP(OF(RJ_STD), .correction = RJ_REAL(-INFINITY)), MATRIX),
                   RJ_ERROR_ARGUMENT, "correction is -inf");
}

static void result_types_that_cannot_hold_the_result(void **state) {
    (void)state;
    expect_refusal(infer(RJ_OP(OF(RJ_ARGMAX), .out_dtype = RJ_U8), INPUT(RJ_F32, 257)),
                   RJ_ERROR_TYPE, "u8 cannot hold the index of argmax, which may reach 256");
    expect_refusal(infer(RJ_OP(OF(RJ_COUNT), .out_dtype = RJ_I8), INPUT(RJ_F32, 128)),
                   RJ_ERROR_TYPE, "i8 cannot hold the result of count, which may reach 128");
    expect_refusal(infer(RJ_OP(OF(RJ_ARGMIN), .out_dtype = RJ_F32), MATRIX), RJ_ERROR_TYPE,
                   "f32 cannot hold the index of argmin");
    expect_refusal(infer(RJ_OP(OF(RJ_ARGMIN), .out_dtype = RJ_U32, .skip_nan = true), MATRIX),
                   RJ_ERROR_TYPE, "u32 cannot hold the index -1");
    expect_refusal(
        infer(RJ_OP(.kind = RJ_TILE, .out_dtype = RJ_F64, .multiples = RJ_DIMS(2)), MATRIX),
        RJ_ERROR_TYPE, "out_dtype is f64, but tile keeps the input's type, f32");
}

static rj_op quantized_mean(double in_scale, int32_t out_zero_point) {
    return RJ_OP(OF(RJ_MEAN), .in_quantization = RJ_QUANTIZED(in_scale, 0),
                 .out_quantization = RJ_QUANTIZED(1, out_zero_point));
}

static void quantization_that_means_nothing(void **state) {
    (void)state;
    const rj_tensor bytes = INPUT(RJ_U8, 9);
    expect_refusal(infer(quantized_mean(0, 0), bytes), RJ_ERROR_ARGUMENT,
                   "in_quantization has a scale of 0");
    expect_refusal(infer(quantized_mean(-1, 0), bytes), RJ_ERROR_ARGUMENT, "scale of -1");
    expect_refusal(infer(quantized_mean(NAN, 0), bytes), RJ_ERROR_ARGUMENT, "scale of nan");
    expect_refusal(infer(quantized_mean(1, 256), bytes), RJ_ERROR_ARGUMENT,
                   "out_quantization has a zero point of 256, which is outside u8");
    expect_refusal(infer(quantized_mean(1, -1), bytes), RJ_ERROR_ARGUMENT, "zero point of -1");
    expect_refusal(infer(quantized_mean(1, 0), MATRIX), RJ_ERROR_TYPE, "on that side is f32");

    rj_op op = quantized_mean(1, 0);
    op.stats.at[0] = RJ_VAR;
    expect_refusal(infer(op, bytes), RJ_ERROR_ARGUMENT, "for mean alone, but stats has var");
    op = RJ_OP(OF(RJ_MEAN), .in_quantization = RJ_QUANTIZED(1, 0));
    expect_refusal(infer(op, bytes), RJ_ERROR_ARGUMENT, "out_quantization is unset");
}

static void index_types_that_do_not_fit(void **state) {
    (void)state;
    const rj_tensor x = INPUT(RJ_F32, 128);
    expect_ok(infer(RJ_OP(OF(RJ_ARGMAX), .index_dtype = RJ_I8), x));
    expect_refusal(infer(RJ_OP(OF(RJ_COUNT), .index_dtype = RJ_I8), x), RJ_ERROR_TYPE,
                   "index_dtype i8 cannot hold the result of count, which may reach 128");
    expect_refusal(infer(RJ_OP(OF(RJ_ARGMIN), .index_dtype = RJ_U32, .skip_nan = true), x),
                   RJ_ERROR_TYPE, "index_dtype u32 cannot hold the index -1");
    expect_refusal(infer(RJ_OP(OF(RJ_COUNT), .index_dtype = RJ_F64), x), RJ_ERROR_TYPE,
                   "index_dtype is f64, but must be an integer type");
    expect_refusal(infer(RJ_OP(OF(RJ_SUM), .index_dtype = RJ_BOOL), x), RJ_ERROR_TYPE,
                   "index_dtype is bool");
    expect_refusal(infer(RJ_OP(OF(RJ_SUM), .index_dtype = (rj_dtype)99), x), RJ_ERROR_TYPE,
                   "index_dtype is 99");
    expect_refusal(infer(RJ_OP(.kind = RJ_TILE, .multiples = RJ_DIMS(2), .index_dtype = RJ_I32), x),
                   RJ_ERROR_ARGUMENT, "tile takes no index_dtype, but the op sets that to i32");
}

static void reserved_bytes_must_be_zero(void **state) {
    (void)state;
    expect_refusal(infer(RJ_OP(OF(RJ_SUM), .reserved = 1U << 31), MATRIX), RJ_ERROR_ARGUMENT,
                   "reserved bytes hold 0x80000000");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(null_pointers_and_wrong_counts),
        cmocka_unit_test(structs_made_without_their_macros),
        cmocka_unit_test(values_outside_their_enums),
        cmocka_unit_test(lists_with_wild_counts),
        cmocka_unit_test(bad_axes),
        cmocka_unit_test(negative_extents),
        cmocka_unit_test(sizes_that_overflow),
        cmocka_unit_test(kernels_have_a_lower_limit_than_inference),
        cmocka_unit_test(a_long_list_leaves_room_for_the_reason),
        cmocka_unit_test(bad_strides),
        cmocka_unit_test(outputs_that_overlap),
        cmocka_unit_test(attributes_that_do_not_suit_the_kind),
        cmocka_unit_test(shapes_that_do_not_fit),
        cmocka_unit_test(extremes_of_nothing),
        cmocka_unit_test(corrections_that_mean_nothing),
        cmocka_unit_test(result_types_that_cannot_hold_the_result),
        cmocka_unit_test(quantization_that_means_nothing),
        cmocka_unit_test(index_types_that_do_not_fit),
        cmocka_unit_test(reserved_bytes_must_be_zero),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
