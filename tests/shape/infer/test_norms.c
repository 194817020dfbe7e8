/* What inference and lookup make of a normalisation, and what they refuse. */
#include "tests/shape/expect.h"

#include <math.h>

#define SIDE(which, type, ...) \
    RJ_TENSOR(.dtype = (type), .shape = RJ_DIMS(__VA_ARGS__), .role = (which))
#define INFER(op, ...)                          \
    rj_infer(&(op), (rj_tensor[]){__VA_ARGS__}, \
             sizeof((rj_tensor[]){__VA_ARGS__}) / sizeof(rj_tensor), &result)
#define NORM(which, ...) RJ_OP(.kind = (which), __VA_ARGS__)

static rj_inference result = {.size = sizeof result};

static void expect_list(const rj_list *list, rj_list wanted) {
    assert_int_equal(list->count, wanted.count);
    assert_memory_equal(list->at, wanted.at, (size_t)wanted.count * sizeof *wanted.at);
}

static void the_result_has_the_inputs_shape_and_the_statistics_a_slices(void **state) {
    (void)state;
    const rj_tensor x = INPUT(RJ_F16, 2, 3, 4);
    expect_ok(INFER(RJ_OP(.kind = RJ_SOFTMAX), x));
    expect_list(&result.shape, x.shape);
    expect_list(&result.reduced_axes, (rj_list)RJ_AXES(2));
    assert_true(result.output_count == 1 && !result.stats_shape.set);

    expect_ok(INFER(NORM(RJ_LAYER_NORM, .axes = RJ_AXES(-1, 0), .with_stats = true), x));
    expect_list(&result.stats_shape, (rj_list)RJ_DIMS(1, 3, 1));
    assert_true(result.output_count == 3 && result.dtypes[0] == RJ_F16 &&
                result.dtypes[2] == RJ_F32);

    expect_ok(
        INFER(NORM(RJ_NORMALIZE, .with_stats = true, .keepdims = RJ_NO, .out_dtype = RJ_F64), x));
    expect_list(&result.stats_shape, (rj_list)RJ_DIMS(2, 3));
    assert_true(result.output_count == 2 && result.dtypes[1] == RJ_F64);
}

static void integers_give_a_float_that_holds_them_and_sides_change_no_type(void **state) {
    (void)state;
    static const rj_dtype pairs[][2] = {{RJ_BOOL, RJ_F32}, {RJ_U8, RJ_F32},  {RJ_I16, RJ_F32},
                                        {RJ_I32, RJ_F64},  {RJ_U64, RJ_F64}, {RJ_BF16, RJ_BF16}};
    for (size_t i = 0; i < sizeof pairs / sizeof *pairs; i++) {
        expect_ok(INFER(RJ_OP(.kind = RJ_LAYER_NORM), INPUT(pairs[i][0], 3),
                        SIDE(RJ_BIAS, RJ_F64, 3), SIDE(RJ_WEIGHTS, RJ_I64, 1)));
        assert_int_equal(result.dtypes[0], pairs[i][1]);
    }
}

static void bad_attributes_and_operands_are_named(void **state) {
    (void)state;
    const rj_tensor x = INPUT(RJ_F32, 4, 3);
    expect_refusal(INFER(NORM(RJ_RMS_NORM, .eps = RJ_REAL(-1)), x), RJ_ERROR_ARGUMENT, "eps is -1");
    expect_refusal(INFER(NORM(RJ_RMS_NORM, .eps = RJ_REAL(NAN)), x), RJ_ERROR_ARGUMENT, "eps");
    expect_refusal(INFER(NORM(RJ_SOFTMAX, .eps = RJ_REAL(1)), x), RJ_ERROR_ARGUMENT, "eps");
    expect_refusal(INFER(NORM(RJ_SOFTMAX, .scale = RJ_REAL(1e30)), x), RJ_ERROR_LIMIT,
                   "scale is 1e+30");
    expect_refusal(INFER(NORM(RJ_SOFTMAX, .with_stats = true), x), RJ_ERROR_ARGUMENT, "with_stats");
    expect_refusal(INFER(NORM(RJ_NORMALIZE, .p = RJ_REAL(3)), x), RJ_ERROR_ARGUMENT, "p is 3");
    expect_refusal(INFER(NORM(RJ_NORMALIZE, .out_dtype = RJ_I32), x), RJ_ERROR_TYPE,
                   "gives floats");
    expect_refusal(INFER(RJ_OP(.kind = RJ_LAYER_NORM), x, SIDE(RJ_BIAS, RJ_F32, 4)),
                   RJ_ERROR_ARGUMENT, "shape (4) of the bias does not broadcast to shape (4, 3)");
    expect_refusal(INFER(RJ_OP(.kind = RJ_RMS_NORM), x, SIDE(RJ_BIAS, RJ_F32, 3)),
                   RJ_ERROR_ARGUMENT, "takes no bias");
    expect_refusal(INFER(RJ_OP(OF(RJ_SUM)), x, SIDE(RJ_BIAS, RJ_F32, 3)), RJ_ERROR_ARGUMENT,
                   "takes no bias");
    expect_refusal(INFER(RJ_OP(.kind = RJ_SOFTMAX), x, SIDE(RJ_WEIGHTS, RJ_F32, 3)),
                   RJ_ERROR_ARGUMENT, "takes no weights");
}

static rj_op looked_up(rj_dialect dialect, const char *name) {
    rj_op op = RJ_OP(.kind = RJ_REDUCE);
    expect_ok(rj_op_lookup(dialect, name, &op));
    return op;
}

static void frameworks_keep_their_meaning_of_axis(void **state) {
    (void)state;
    const rj_tensor x = INPUT(RJ_F32, 2, 3, 4);
    static const struct {
        rj_dialect dialect;
        const char *name;
        rj_list from_axis_1;
    } rows[] = {{RJ_ONNX, "LayerNormalization", RJ_AXES(1, 2)},
                {RJ_ONNX, "RMSNormalization", RJ_AXES(1, 2)},
                {RJ_ONNX, "LpNormalization", RJ_AXES(1)},
                {RJ_ONNX, "Softmax", RJ_AXES(1)},
                {RJ_ONNX, "LogSoftmax", RJ_AXES(1)},
                {RJ_TORCH, "aten::_softmax", RJ_AXES(1)}};
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
        rj_op op = looked_up(rows[i].dialect, rows[i].name);
        expect_ok(INFER(op, x));
        expect_list(&result.reduced_axes, (rj_list)RJ_AXES(2));
        op.axes = (rj_list)RJ_AXES(1);
        expect_ok(INFER(op, x));
        expect_list(&result.reduced_axes, rows[i].from_axis_1);
    }
    const rj_op torch = looked_up(RJ_TORCH, "aten::native_layer_norm");
    expect_ok(INFER(torch, x, SIDE(RJ_WEIGHTS, RJ_F32, 3, 4)));
    expect_list(&result.stats_shape, (rj_list)RJ_DIMS(2, 1, 1));
}

static void op_text_keeps_every_attribute(void **state) {
    (void)state;
    const rj_op ops[] = {NORM(RJ_NORMALIZE, .axes = RJ_AXES(0, 2), .eps = RJ_REAL(0.1),
                              .p = RJ_REAL(1), .with_stats = true),
                         NORM(RJ_LOG_SOFTMAX, .scale = RJ_REAL(-1.0 / 3), .out_dtype = RJ_BF16),
                         looked_up(RJ_ONNX, "LpNormalization"),
                         looked_up(RJ_ONNX, "RMSNormalization")};
    for (size_t i = 0; i < sizeof ops / sizeof *ops; i++) {
        char text[RJ_OP_TEXT_SIZE];
        rj_op read = RJ_OP(.kind = RJ_REDUCE);
        expect_ok(rj_op_format(&ops[i], text, sizeof text));
        expect_ok(rj_op_parse(text, &read));
        assert_true(rj_op_equal(&ops[i], &read) && rj_op_hash(&ops[i]) == rj_op_hash(&read));
        read.scale = (rj_real)RJ_REAL(2);
        assert_false(rj_op_equal(&ops[i], &read));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_result_has_the_inputs_shape_and_the_statistics_a_slices),
        cmocka_unit_test(integers_give_a_float_that_holds_them_and_sides_change_no_type),
        cmocka_unit_test(bad_attributes_and_operands_are_named),
        cmocka_unit_test(frameworks_keep_their_meaning_of_axis),
        cmocka_unit_test(op_text_keeps_every_attribute),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
