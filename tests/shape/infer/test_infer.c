/* Output shapes and types. The expected values are NumPy's, wherever it has the op. */
#include "shape/base/list.h"
#include "tests/shape/expect.h"

static rj_inference infer(rj_op op, rj_tensor input) {
    rj_inference inference = RJ_INFERENCE();
    expect_ok(rj_infer(&op, &input, 1, &inference));
    return inference;
}

static rj_list_text shape_of(rj_op op, rj_tensor input) {
    const rj_inference inference = infer(op, input);
    return rj_list_show(&inference.shape);
}

#define expect_shape(op, input, expected) assert_string_equal(shape_of(op, input).text, expected)

static void reductions_drop_or_keep_their_axes(void **state) {
    (void)state;
    const rj_tensor x = INPUT(RJ_F32, 10, 2, 10, 9);
    expect_shape(RJ_OP(OF(RJ_MEAN), .axes = RJ_AXES(1, 3)), x, "(10, 10)");
    expect_shape(RJ_OP(OF(RJ_MEAN), .axes = RJ_AXES(-1, 1), .keepdims = RJ_NO), x, "(10, 10)");
    expect_shape(RJ_OP(OF(RJ_MEAN), .axes = RJ_AXES(1, 3), .keepdims = RJ_YES), x,
                 "(10, 1, 10, 1)");
    expect_shape(RJ_OP(OF(RJ_MEAN)), x, "()");
    expect_shape(RJ_OP(OF(RJ_MEAN), .keepdims = RJ_YES), x, "(1, 1, 1, 1)");
    expect_shape(RJ_OP(OF(RJ_MEAN), .axes = RJ_EMPTY), x, "(10, 2, 10, 9)");
}

static void scalars_and_empty_arrays_reduce(void **state) {
    (void)state;
    expect_shape(RJ_OP(OF(RJ_MAX)), RJ_TENSOR(.dtype = RJ_F32), "()");
    expect_shape(RJ_OP(OF(RJ_VAR), .axes = RJ_AXES(0)), INPUT(RJ_F32, 0, 3), "(3)");
    expect_shape(RJ_OP(OF(RJ_MAX), .axes = RJ_AXES(1)), INPUT(RJ_F32, 0, 3), "(0)");
}

static void the_highest_rank_reduces(void **state) {
    (void)state;
    rj_tensor x = INPUT(RJ_U8, 5);
    while (x.shape.count < RJ_MAX_RANK)
        x.shape.at[x.shape.count++] = 1;
    x.shape.at[RJ_MAX_RANK - 1] = 7;
    expect_shape(RJ_OP(OF(RJ_SUM)), x, "()");

    const rj_list shape = infer(RJ_OP(OF(RJ_SUM), .axes = RJ_AXES(-RJ_MAX_RANK)), x).shape;
    assert_int_equal(shape.count, RJ_MAX_RANK - 1);
    assert_int_equal(shape.at[0], 1);
    assert_int_equal(shape.at[RJ_MAX_RANK - 2], 7);
}

static void tile_pads_the_shorter_list_in_front(void **state) {
    (void)state;
    const rj_tensor x = INPUT(RJ_F32, 4, 3);
    expect_shape(RJ_OP(.kind = RJ_TILE, .multiples = RJ_DIMS(3, 2)), x, "(12, 6)");
    expect_shape(RJ_OP(.kind = RJ_TILE, .multiples = RJ_DIMS(2)), x, "(4, 6)");
    expect_shape(RJ_OP(.kind = RJ_TILE, .multiples = RJ_DIMS(5, 1, 2)), x, "(5, 4, 6)");
    expect_shape(RJ_OP(.kind = RJ_TILE, .multiples = RJ_DIMS(0, 2)), x, "(0, 6)");
}

static void copies_report_the_identity(void **state) {
    (void)state;
    const rj_tensor x = INPUT(RJ_BF16, 4, 3);
    assert_true(infer(RJ_OP(.kind = RJ_TILE, .multiples = RJ_DIMS(1, 1)), x).identity);
    assert_true(infer(RJ_OP(.kind = RJ_BROADCAST, .shape = RJ_DIMS(4, 3)), x).identity);
    assert_false(infer(RJ_OP(.kind = RJ_TILE, .multiples = RJ_DIMS(1, 2)), x).identity);
    assert_false(infer(RJ_OP(.kind = RJ_TILE, .multiples = RJ_DIMS(1, 1, 1)), x).identity);
    assert_false(infer(RJ_OP(OF(RJ_SUM_SQUARE), .axes = RJ_EMPTY), x).identity);
}

static void gradients_undo_the_shape(void **state) {
    (void)state;
    const rj_tensor large = INPUT(RJ_F32, 5, 4, 6);
    expect_shape(RJ_OP(.kind = RJ_BROADCAST, .shape = RJ_DIMS(5, 4, 6)), INPUT(RJ_F32, 4, 1),
                 "(5, 4, 6)");
    expect_shape(RJ_OP(.kind = RJ_BROADCAST_GRADIENT, .shape = RJ_DIMS(4, 1)), large, "(4, 1)");
    expect_shape(RJ_OP(.kind = RJ_BROADCAST_GRADIENT, .shape = RJ_EMPTY), large, "()");
    expect_shape(RJ_OP(.kind = RJ_TILE_GRADIENT, .multiples = RJ_DIMS(2, 3)), large, "(5, 2, 2)");
    expect_shape(
        RJ_OP(.kind = RJ_TILE_GRADIENT, .multiples = RJ_DIMS(5, 1, 2), .shape = RJ_DIMS(4, 3)),
        large, "(4, 3)");
    expect_shape(RJ_OP(.kind = RJ_TILE_GRADIENT, .multiples = RJ_DIMS(0), .shape = RJ_DIMS(3)),
                 INPUT(RJ_F32, 0), "(3)");
}

static void each_statistic_has_its_result_type(void **state) {
    (void)state;
    enum { INPUTS = 6 };
    static const rj_dtype inputs[INPUTS] = {RJ_BOOL, RJ_I8, RJ_U16, RJ_I64, RJ_BF16, RJ_F32};
    static const struct {
        const char *stats;
        rj_dtype results[INPUTS];
    } groups[] = {
        {"sum,prod,l1,sum_square", {RJ_I64, RJ_I64, RJ_U64, RJ_I64, RJ_BF16, RJ_F32}},
        {"mean,var,std,l2,log_sum,logsumexp,weight_sum",
         {RJ_F64, RJ_F64, RJ_F64, RJ_F64, RJ_BF16, RJ_F32}},
        {"min,max", {RJ_BOOL, RJ_I8, RJ_U16, RJ_I64, RJ_BF16, RJ_F32}},
        {"abs_max", {RJ_BOOL, RJ_U8, RJ_U16, RJ_U64, RJ_BF16, RJ_F32}},
        {"argmin,argmax,count,count_nonzero", {RJ_I64, RJ_I64, RJ_I64, RJ_I64, RJ_I64, RJ_I64}},
        {"any,all", {RJ_BOOL, RJ_BOOL, RJ_BOOL, RJ_BOOL, RJ_BOOL, RJ_BOOL}},
    };
    int covered = 0;
    for (size_t g = 0; g < sizeof groups / sizeof groups[0]; g++) {
        rj_op op = RJ_OP(.kind = RJ_REDUCE);
        expect_ok(rj_op_parse(groups[g].stats, &op));
        covered += op.stats.count;
        for (int i = 0; i < INPUTS; i++) {
            const rj_inference inference = infer(op, INPUT(inputs[i], 3));
            assert_int_equal(inference.output_count, op.stats.count);
            for (int output = 0; output < op.stats.count; output++)
                assert_int_equal(inference.dtypes[output], groups[g].results[i]);
        }
    }
    assert_null(rj_stat_name((rj_stat)(covered + 1)));
}

static void copies_and_gradients_keep_the_type(void **state) {
    (void)state;
    const rj_op tile = RJ_OP(.kind = RJ_TILE, .multiples = RJ_DIMS(2));
    const rj_op gradient = RJ_OP(.kind = RJ_TILE_GRADIENT, .multiples = RJ_DIMS(2));
    for (rj_dtype dtype = RJ_BOOL; rj_dtype_name(dtype); dtype++) {
        assert_int_equal(infer(tile, INPUT(dtype, 4)).dtypes[0], dtype);
        assert_int_equal(infer(gradient, INPUT(dtype, 4)).dtypes[0],
                         dtype == RJ_BOOL ? RJ_I64 : dtype);
    }
}

static void a_float_result_type_passes_over_indices_and_truths(void **state) {
    (void)state;
    const rj_inference inference =
        infer(RJ_OP(OF(RJ_MEAN, RJ_ARGMAX, RJ_ANY), .out_dtype = RJ_F16), INPUT(RJ_U8, 9));
    assert_int_equal(inference.dtypes[0], RJ_F16);
    assert_int_equal(inference.dtypes[1], RJ_I64);
    assert_int_equal(inference.dtypes[2], RJ_BOOL);
}

static void a_narrow_result_type_may_be_just_enough(void **state) {
    (void)state;
    assert_int_equal(infer(RJ_OP(OF(RJ_ARGMAX), .out_dtype = RJ_U8), INPUT(RJ_F32, 256)).dtypes[0],
                     RJ_U8);
    assert_int_equal(infer(RJ_OP(OF(RJ_COUNT), .out_dtype = RJ_I8), INPUT(RJ_F32, 127)).dtypes[0],
                     RJ_I8);
}

static void a_quantised_mean_stays_a_byte(void **state) {
    (void)state;
    rj_op op = RJ_OP(OF(RJ_MEAN), .in_quantization = RJ_QUANTIZED(0.5, -128),
                     .out_quantization = RJ_QUANTIZED(0.25, 127));
    assert_int_equal(infer(op, INPUT(RJ_I8, 9)).dtypes[0], RJ_I8);
    op.out_dtype = RJ_U8;
    assert_int_equal(infer(op, INPUT(RJ_I8, 9)).dtypes[0], RJ_U8);
}

static void expect_reduced(rj_op op, rj_tensor input, const char *expected) {
    const rj_inference inference = infer(op, input);
    assert_true(inference.reduced_axes.set);
    assert_string_equal(rj_list_show(&inference.reduced_axes).text, expected);
}

static void a_reduction_names_its_reduced_axes(void **state) {
    (void)state;
    const rj_tensor x = INPUT(RJ_F32, 1, 5, RJ_UNKNOWN, 1);
    expect_reduced(RJ_OP(OF(RJ_SUM)), x, "(0, 1, 2, 3)");
    expect_reduced(RJ_OP(OF(RJ_SUM), .axes = RJ_AXES(-1, 1), .keepdims = RJ_YES), x, "(1, 3)");
    expect_reduced(RJ_OP(OF(RJ_SUM), .axes = RJ_EMPTY), x, "()");
    expect_reduced(RJ_OP(OF(RJ_ARGMAX), .dialect = RJ_ONNX), x, "(0)");
    expect_reduced(RJ_OP(OF(RJ_SUM), .dialect = RJ_ONNX, .axes = RJ_AXES(2, -2)), x, "(2)");
    expect_reduced(
        RJ_OP(OF(RJ_SUM), .dialect = RJ_MINDSPORE, .axes = RJ_AXES(2), .reduce_to_end = true), x,
        "(2, 3)");
    expect_reduced(RJ_OP(OF(RJ_SUM), .dialect = RJ_TORCH, .axes = RJ_AXES(0)),
                   RJ_TENSOR(.dtype = RJ_F32), "()");

    rj_tensor highest = INPUT(RJ_U8, 1);
    while (highest.shape.count < RJ_MAX_RANK)
        highest.shape.at[highest.shape.count++] = 1;
    expect_reduced(RJ_OP(OF(RJ_SUM), .axes = RJ_AXES(-1)), highest, "(63)");
    assert_int_equal(infer(RJ_OP(OF(RJ_SUM)), highest).reduced_axes.count, RJ_MAX_RANK);
}

static void other_kinds_leave_the_reduced_axes_unset(void **state) {
    (void)state;
    const rj_op ops[] = {RJ_OP(.kind = RJ_TILE, .multiples = RJ_DIMS(2)),
                         RJ_OP(.kind = RJ_BROADCAST, .shape = RJ_DIMS(3, 4)),
                         RJ_OP(.kind = RJ_TILE_GRADIENT, .multiples = RJ_DIMS(4)),
                         RJ_OP(.kind = RJ_BROADCAST_GRADIENT, .shape = RJ_DIMS(1))};
    for (size_t i = 0; i < sizeof ops / sizeof ops[0]; i++) {
        const rj_inference inference = infer(ops[i], INPUT(RJ_F32, 4));
        assert_false(inference.reduced_axes.set);
        assert_int_equal(inference.reduced_axes.count, 0);
    }
}

static void index_dtype_takes_indices_and_counts_from_out_dtype(void **state) {
    (void)state;
    static const struct {
        rj_dtype out_dtype, index_dtype;
        rj_dtype expected[5];
    } cases[] = {
        {RJ_DTYPE_UNSET, RJ_I32, {RJ_F32, RJ_I32, RJ_I32, RJ_I32, RJ_BOOL}},
        {RJ_F64, RJ_U16, {RJ_F64, RJ_U16, RJ_U16, RJ_U16, RJ_BOOL}},
        {RJ_I8, RJ_I64, {RJ_I8, RJ_I64, RJ_I64, RJ_I64, RJ_BOOL}},
        {RJ_I32, RJ_DTYPE_UNSET, {RJ_I32, RJ_I32, RJ_I32, RJ_I32, RJ_BOOL}},
    };
    const rj_tensor x = INPUT(RJ_F32, 1000);
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        const rj_op op =
            RJ_OP(OF(RJ_MAX, RJ_ARGMAX, RJ_COUNT, RJ_COUNT_NONZERO, RJ_ANY),
                  .out_dtype = cases[i].out_dtype, .index_dtype = cases[i].index_dtype);
        const rj_inference inference = infer(op, x);
        assert_memory_equal(inference.dtypes, cases[i].expected, sizeof cases[i].expected);
    }
    assert_int_equal(
        infer(RJ_OP(OF(RJ_ARGMAX), .out_dtype = RJ_F16, .index_dtype = RJ_I16), x).dtypes[0],
        RJ_I16);
    assert_int_equal(infer(RJ_OP(OF(RJ_SUM), .index_dtype = RJ_I8), x).dtypes[0], RJ_F32);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reductions_drop_or_keep_their_axes),
        cmocka_unit_test(scalars_and_empty_arrays_reduce),
        cmocka_unit_test(the_highest_rank_reduces),
        cmocka_unit_test(tile_pads_the_shorter_list_in_front),
        cmocka_unit_test(copies_report_the_identity),
        cmocka_unit_test(gradients_undo_the_shape),
        cmocka_unit_test(each_statistic_has_its_result_type),
        cmocka_unit_test(copies_and_gradients_keep_the_type),
        cmocka_unit_test(a_float_result_type_passes_over_indices_and_truths),
        cmocka_unit_test(a_narrow_result_type_may_be_just_enough),
        cmocka_unit_test(a_quantised_mean_stays_a_byte),
        cmocka_unit_test(a_reduction_names_its_reduced_axes),
        cmocka_unit_test(other_kinds_leave_the_reduced_axes_unset),
        cmocka_unit_test(index_dtype_takes_indices_and_counts_from_out_dtype),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
