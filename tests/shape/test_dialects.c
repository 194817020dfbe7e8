/* The table of docs/dialects.md, one row at a time. */
#include "shape/list.h"
#include "tests/shape/expect.h"

#include <stdio.h>

enum { DIALECTS = RJ_MIR + 1 };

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
}

static void repeated_negative_and_bad_axes(void **state) {
    (void)state;
    const char *ok = "f32(2)";
    const char *no = "!axis 1 is repeated in axes (1, 1)";
    expect_row(REDUCE(RJ_SUM, .axes = RJ_AXES(1, 1)), MATRIX, ROW(no, no, ok, no, ok, ok, ok));
    expect_row(REDUCE(RJ_SUM, .axes = RJ_AXES(-1)), MATRIX,
               ROW(ok, ok, ok, ok, ok, ok, "!axis -1"));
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
               ROW(no, no, no, no, "f32()", no, no));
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
    expect_refusal(rj_dialect_parse("jax", &dialect), RJ_ERROR_ARGUMENT,
                   "'jax'; the dialects are numpy, torch, onnx, tensorflow, mindspore, nd4j, mir");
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
        cmocka_unit_test(multiples),
        cmocka_unit_test(attributes_of_one_dialect),
        cmocka_unit_test(names),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
