/* The table of docs/dialects.md, one row at a time. */
#include "shape/base/list.h"
#include "shape/op/dialect.h"
#include "tests/shape/expect.h"

#include <stdio.h>

enum { DIALECTS = RJ_DIALECT_END };

/* A cell is the result's type and shape, or "!" and words of the refusal. */
static void expect_row(rj_op op, rj_tensor input, const char *const cells[DIALECTS]) {
    for (int d = 0; d < DIALECTS; d++) {
        op.dialect = (rj_dialect)d;
        const char *name = rj_dialect_name(op.dialect);
        rj_inference result = RJ_INFERENCE();
        if (rj_infer(&op, &input, 1, &result) != RJ_OK) {
            const char *error = rj_last_error();
            if (cells[d][0] != '!' || !strstr(error, cells[d] + 1) || !strstr(error, name))
                fail_msg("%s: '%s', expected '%s'", name, error, cells[d]);
            continue;
        }
        char got[256];
        (void)snprintf(got, sizeof got, "%s%s", rj_dtype_name(result.dtypes[0]),
                       rj_list_show(&result.shape).text);
        if (strcmp(got, cells[d]) != 0)
            fail_msg("%s: '%s', expected '%s'", name, got, cells[d]);
    }
}

/* numpy, torch, onnx, tensorflow, mindspore, nd4j, mir */
#define ROW(...) ((const char *const[DIALECTS]){__VA_ARGS__})
#define EVERYWHERE(cell) ROW(cell, cell, cell, cell, cell, cell, cell)
#define REDUCE(stat, ...) RJ_OP(OF(stat), .keepdims = RJ_NO, __VA_ARGS__)
#define TILE(...) RJ_OP(.kind = RJ_TILE, .multiples = RJ_DIMS(__VA_ARGS__))
#define MATRIX INPUT(RJ_F32, 2, 3)

static void empty_and_absent_axes(void **state) {
    (void)state;
    const char *none = "f32(2, 3)";
    const char *all = "f32()";
    expect_row(REDUCE(RJ_SUM, .axes = RJ_EMPTY), MATRIX, ROW(none, all, all, none, all, all, none));
    expect_row(REDUCE(RJ_SUM, .skip_nan = false), MATRIX, EVERYWHERE(all));
    none = "bool(2, 3)";
    all = "bool()";
    expect_row(REDUCE(RJ_ANY, .axes = RJ_EMPTY), MATRIX,
               ROW(none, none, all, none, all, all, none));
    expect_row(REDUCE(RJ_ALL, .axes = RJ_EMPTY), MATRIX,
               ROW(none, none, all, none, all, all, none));
    expect_row(RJ_OP(OF(RJ_ANY, RJ_SUM), .axes = RJ_EMPTY, .keepdims = RJ_NO), MATRIX,
               ROW(none, "!axes ()", all, none, all, all, none));
    all = "i64()";
    expect_row(REDUCE(RJ_ARGMIN, .skip_nan = false), MATRIX,
               ROW(all, all, "i64(3)", "i64(3)", all, all, all));
    expect_row(REDUCE(RJ_ARGMAX, .skip_nan = true), INPUT(RJ_F32, 3, 3),
               ROW(all, all, "i64(3)", "i64(3)", all, all, all));
}

static void repeated_negative_and_bad_axes(void **state) {
    (void)state;
    const char *ok = "f32(2)";
    const char *no = "!axis 1 is repeated in axes (1, 1)";
    expect_row(REDUCE(RJ_SUM, .axes = RJ_AXES(1, 1)), MATRIX, ROW(no, no, ok, no, ok, ok, ok));
    expect_row(REDUCE(RJ_SUM, .axes = RJ_AXES(-1)), MATRIX, EVERYWHERE(ok));
    expect_row(RJ_OP(OF(RJ_MEAN), .axes = RJ_AXES(-1), .keepdims = RJ_YES), INPUT(RJ_F32, 2, 3, 4),
               EVERYWHERE("f32(2, 3, 1)"));
    expect_row(REDUCE(RJ_SUM, .axes = RJ_AXES(0, 2)), MATRIX, EVERYWHERE("!axis 2 is out"));
    expect_row(REDUCE(RJ_SUM, .axes = RJ_AXES(-3)), MATRIX, EVERYWHERE("!axis -3 is out"));
    no = "!axis 2147483647";
    expect_row(REDUCE(RJ_SUM, .axes = RJ_AXES(INT32_MAX)), MATRIX,
               ROW(no, no, no, no, no, "f32()", no));
    expect_row(REDUCE(RJ_SUM, .axes = RJ_AXES(INT32_MAX, 0)), MATRIX, EVERYWHERE(no));
}

static void axes_of_a_scalar(void **state) {
    (void)state;
    const rj_tensor scalar = RJ_TENSOR(.dtype = RJ_F32);
    const char *no = "!out of range for an input of rank 0";
    for (int axis = -1; axis <= 0; axis++)
        expect_row(REDUCE(RJ_SUM, .axes = RJ_AXES(axis)), scalar,
                   ROW(no, "f32()", no, no, no, no, no));
    expect_row(REDUCE(RJ_SUM, .axes = RJ_AXES(1)), scalar, EVERYWHERE(no));
}

static void default_keepdims(void **state) {
    (void)state;
    const char *no = "f32(2)";
    const char *yes = "f32(2, 1)";
    expect_row(RJ_OP(OF(RJ_SUM), .axes = RJ_AXES(1)), MATRIX, ROW(no, no, yes, no, no, no, no));
    expect_row(RJ_OP(OF(RJ_SUM), .axes = RJ_AXES(1), .keepdims = RJ_YES), MATRIX, EVERYWHERE(yes));
}

static void extremes_of_nothing(void **state) {
    (void)state;
    const rj_tensor empty = INPUT(RJ_F32, 0, 3);
    const char *ok = "f32(3)";
    const char *no = "!of an empty slice";
    expect_row(REDUCE(RJ_MIN, .axes = RJ_AXES(0)), empty, ROW(no, no, ok, ok, no, ok, no));
    expect_row(REDUCE(RJ_MAX, .axes = RJ_AXES(0)), empty, ROW(no, no, ok, ok, no, ok, no));
    expect_row(REDUCE(RJ_ARGMIN, .axes = RJ_AXES(0)), empty, EVERYWHERE(no));
    expect_row(REDUCE(RJ_ARGMAX, .axes = RJ_AXES(0)), empty, EVERYWHERE(no));
}

static void integer_results(void **state) {
    (void)state;
    const rj_op sum = REDUCE(RJ_SUM, .axes = RJ_AXES(0));
    const rj_op mean = REDUCE(RJ_MEAN, .axes = RJ_AXES(0));
    const char *same = "u8()";
    expect_row(sum, INPUT(RJ_U8, 4), ROW("u64()", "i64()", same, same, same, same, same));
    same = "i16()";
    expect_row(sum, INPUT(RJ_I16, 4), ROW("i64()", "i64()", same, same, same, same, same));
    expect_row(sum, INPUT(RJ_BOOL, 4), EVERYWHERE("i64()"));
    const char *no = "!needs a float out_dtype";
    expect_row(mean, INPUT(RJ_I16, 4), ROW("f64()", no, same, same, same, "f32()", same));
    expect_row(mean, INPUT(RJ_BOOL, 4), ROW("f64()", no, no, no, no, "f32()", no));
    expect_row(REDUCE(RJ_MEAN, .out_dtype = RJ_F16), INPUT(RJ_I16, 4), EVERYWHERE("f16()"));
    expect_row(REDUCE(RJ_MEAN, .out_dtype = RJ_I16), INPUT(RJ_I8, 4),
               ROW(same, no, same, same, same, same, same));
}

static void norms_of_integers(void **state) {
    (void)state;
    const char *same = "i8()";
    const char *const *total = ROW("i64()", "i64()", same, same, same, "f32()", same);
    expect_row(REDUCE(RJ_L1, .skip_nan = false), INPUT(RJ_I8, 2), total);
    expect_row(REDUCE(RJ_SUM_SQUARE, .skip_nan = false), INPUT(RJ_I8, 2), total);
    same = "u8()";
    expect_row(REDUCE(RJ_ABS_MAX, .skip_nan = false), INPUT(RJ_I8, 2),
               ROW(same, same, same, same, same, "f32()", same));
    expect_row(REDUCE(RJ_L1, .skip_nan = false), INPUT(RJ_F64, 2), EVERYWHERE("f64()"));
    expect_row(REDUCE(RJ_L1, .out_dtype = RJ_I32), INPUT(RJ_I8, 2), EVERYWHERE("i32()"));
}

static void logsumexp_of_integers(void **state) {
    (void)state;
    const rj_op op = REDUCE(RJ_LOGSUMEXP, .axes = RJ_AXES(0));
    const char *same = "i64()";
    const char *no = "!needs a float out_dtype";
    expect_row(op, INPUT(RJ_I64, 4), ROW("f64()", "f32()", same, same, same, "f32()", same));
    expect_row(op, INPUT(RJ_BOOL, 4), ROW("f64()", "f32()", no, no, no, "f32()", no));
    expect_row(REDUCE(RJ_LOGSUMEXP, .out_dtype = RJ_I64), INPUT(RJ_I8, 4),
               ROW(same, no, same, same, same, same, same));
}

static void truth_of_bytes(void **state) {
    (void)state;
    const char *flag = "bool()";
    for (rj_stat stat = RJ_ANY; stat <= RJ_ALL; stat++) {
        expect_row(REDUCE(stat, .skip_nan = false), INPUT(RJ_U8, 4),
                   ROW(flag, "u8()", flag, flag, flag, flag, flag));
        expect_row(REDUCE(stat, .skip_nan = false), INPUT(RJ_I8, 4), EVERYWHERE(flag));
        expect_row(REDUCE(stat, .out_dtype = RJ_BOOL), INPUT(RJ_U8, 4), EVERYWHERE(flag));
    }
}

#define TO_SHAPE(which, ...) RJ_OP(.kind = (which), .shape = RJ_DIMS(__VA_ARGS__))

static void integers_summed_to_a_shape(void **state) {
    (void)state;
    const rj_op op = TO_SHAPE(RJ_BROADCAST_GRADIENT, 1, 3);
    const char *same = "i16(1, 3)";
    const char *const *widened = ROW(same, "i64(1, 3)", same, same, same, same, same);
    expect_row(op, INPUT(RJ_I16, 2, 3), widened);
    expect_row(op, INPUT(RJ_I16, 1, 1, 3), widened);
    expect_row(op, INPUT(RJ_I16, RJ_UNKNOWN, 3), widened);
    expect_row(op, INPUT(RJ_I16, 1, 3), EVERYWHERE(same));
    expect_row(op, INPUT(RJ_F16, 2, 3), EVERYWHERE("f16(1, 3)"));
}

static void minus_one_in_a_broadcast(void **state) {
    (void)state;
    const char *no = "!op.shape[1] is -1";
    const char *ok = "f32(4, 2, 3)";
    const rj_op op = TO_SHAPE(RJ_BROADCAST, 4, -1, 3);
    expect_row(op, MATRIX, ROW(no, ok, no, no, ok, no, no));
    ok = "f32(4, ?, 3)";
    expect_row(op, INPUT(RJ_F32, RJ_UNKNOWN, 1), ROW(no, ok, no, no, ok, no, no));
    const char *lacking = "!has -1 on axis 1, which the input's shape (3) lacks";
    expect_row(op, INPUT(RJ_F32, 3), ROW(no, lacking, no, no, lacking, no, no));
    expect_row(TO_SHAPE(RJ_BROADCAST, -2, 3), MATRIX, EVERYWHERE("!op.shape[0] is -2"));
    expect_row(TO_SHAPE(RJ_BROADCAST_GRADIENT, -1, 3), MATRIX, EVERYWHERE("!op.shape[0] is -1"));
}

static void unknown_extents_in_a_broadcast(void **state) {
    (void)state;
    const rj_op op = TO_SHAPE(RJ_BROADCAST, RJ_UNKNOWN, 3);
    expect_row(op, INPUT(RJ_F32, 3), EVERYWHERE("f32(?, 3)"));
    expect_row(op, INPUT(RJ_F32, 1, 1), EVERYWHERE("f32(?, 3)"));
    expect_row(op, INPUT(RJ_F32, RJ_UNKNOWN, 1), EVERYWHERE("f32(?, 3)"));
    expect_row(op, MATRIX, EVERYWHERE("f32(2, 3)"));
    expect_row(op, INPUT(RJ_F32, 4), EVERYWHERE("!does not broadcast"));

    const rj_tensor input = INPUT(RJ_F32, 1, 3);
    rj_inference result = RJ_INFERENCE();
    expect_ok(rj_infer(&op, &input, 1, &result));
    assert_true(result.deferred && !result.identity);
}

static void broadcasts_both_ways(void **state) {
    (void)state;
    const char *no = "!does not broadcast";
#define BOTH_WAYS(cell) ROW(no, no, cell, no, no, no, cell)
    expect_row(TO_SHAPE(RJ_BROADCAST, 2, 1, 384), INPUT(RJ_F32, 2, 7, 1),
               BOTH_WAYS("f32(2, 7, 384)"));
    expect_row(TO_SHAPE(RJ_BROADCAST, 4), INPUT(RJ_F32, 2, 7, 1), BOTH_WAYS("f32(2, 7, 4)"));
    expect_row(TO_SHAPE(RJ_BROADCAST, 1, 0), INPUT(RJ_F32, 0, 1), BOTH_WAYS("f32(0, 0)"));
    expect_row(TO_SHAPE(RJ_BROADCAST, 3), INPUT(RJ_F32, RJ_UNKNOWN, 1), BOTH_WAYS("f32(?, 3)"));
    expect_row(RJ_OP(.kind = RJ_BROADCAST, .shape = RJ_EMPTY), MATRIX, BOTH_WAYS("f32(2, 3)"));
    expect_row(TO_SHAPE(RJ_BROADCAST, 4, 1), MATRIX, EVERYWHERE(no));
}

static void multiples(void **state) {
    (void)state;
    const char *mir = "!has no tile";
    const char *ok = "f32(2, 15)";
    const char *no = "!multiples (5) are too few";
    expect_row(TILE(5), MATRIX, ROW(ok, ok, no, no, "f32(10, 3)", no, mir));
    ok = "f32(4, 2, 6)";
    no = "!multiples (4, 1, 2) are too many";
    expect_row(TILE(4, 1, 2), MATRIX, ROW(ok, ok, no, no, no, no, mir));
    ok = "f32(0, 6)";
    expect_row(TILE(0, 2), MATRIX, ROW(ok, ok, ok, ok, ok, "!multiples[0] is 0", mir));
    expect_row(TILE(1, -2), MATRIX, EVERYWHERE("!multiples[1] is -2"));
    ok = "f32(4, 3)";
    no = "!too few";
    expect_row(RJ_OP(.kind = RJ_TILE_GRADIENT, .multiples = RJ_DIMS(2)), INPUT(RJ_F32, 4, 6),
               ROW(ok, ok, no, no, "f32(2, 6)", no, mir));
}

static void attributes_of_one_dialect(void **state) {
    (void)state;
    const char *no = "!noop_with_empty_axes is true";
    const char *const *noop = ROW(no, no, "f32(2, 3)", no, no, no, no);
    expect_row(REDUCE(RJ_SUM, .noop_with_empty_axes = true, .axes = RJ_EMPTY), MATRIX, noop);
    expect_row(REDUCE(RJ_SUM, .noop_with_empty_axes = true), MATRIX, noop);
    no = "!coeff is 0.5";
    expect_row(REDUCE(RJ_SUM, .coeff = 0.5), MATRIX, ROW(no, no, no, no, "f32()", no, no));
    no = "!reduce_to_end is true";
    expect_row(REDUCE(RJ_SUM, .reduce_to_end = true, .axes = RJ_AXES(0)), MATRIX,
               ROW(no, no, "f32()", no, "f32()", no, no));
    expect_row(RJ_OP(OF(RJ_SUM), .axes = RJ_AXES(1), .keepdims = RJ_YES, .reduce_to_end = true),
               MATRIX, ROW(no, no, "f32(2, 1)", no, "f32(2)", no, no));
    expect_row(REDUCE(RJ_SUM, .reduce_to_end = true, .axes = RJ_AXES(2)), MATRIX,
               ROW(no, no, "f32(2, 3)", no, "!axis 2 is out", no, no));
    no = "!context_axes is (1)";
    expect_row(REDUCE(RJ_SUM, .context_axes = RJ_AXES(1)), MATRIX,
               ROW(no, no, no, no, no, "f32(2)", no));
}

static void names(void **state) {
    (void)state;
    rj_dialect dialect;
    for (int d = 0; d < DIALECTS; d++) {
        expect_ok(rj_dialect_parse(rj_dialect_name((rj_dialect)d), &dialect));
        assert_int_equal(dialect, d);
    }
    expect_ok(rj_dialect_parse(" TensorFlow\n", &dialect));
    assert_int_equal(dialect, RJ_TENSORFLOW);
    expect_refusal(
        rj_dialect_parse("nonesuch", &dialect), RJ_ERROR_ARGUMENT,
        "'nonesuch'; the dialects are numpy, torch, onnx, tensorflow, mindspore, nd4j, mir");
    rj_op op = RJ_OP(OF(RJ_SUM));
    memset(&op.dialect, 0xff, sizeof op.dialect);
    assert_null(rj_dialect_name(op.dialect));
    expect_refusal(rj_infer(&op, &MATRIX, 1, &RJ_INFERENCE()), RJ_ERROR_ARGUMENT, "dialect is -1");
    expect_refusal(rj_op_lookup(op.dialect, "sum", &op), RJ_ERROR_ARGUMENT, "dialect is -1");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(empty_and_absent_axes),
        cmocka_unit_test(repeated_negative_and_bad_axes),
        cmocka_unit_test(axes_of_a_scalar),
        cmocka_unit_test(default_keepdims),
        cmocka_unit_test(extremes_of_nothing),
        cmocka_unit_test(integer_results),
        cmocka_unit_test(norms_of_integers),
        cmocka_unit_test(logsumexp_of_integers),
        cmocka_unit_test(truth_of_bytes),
        cmocka_unit_test(integers_summed_to_a_shape),
        cmocka_unit_test(minus_one_in_a_broadcast),
        cmocka_unit_test(unknown_extents_in_a_broadcast),
        cmocka_unit_test(broadcasts_both_ways),
        cmocka_unit_test(multiples),
        cmocka_unit_test(attributes_of_one_dialect),
        cmocka_unit_test(names),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
