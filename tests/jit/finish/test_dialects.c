/* The rules of the dialects that show only in a kernel's results. */
#include "redjit.h"
#include "shape/op/dialect.h"
#include "tests/shape/expect.h"

#include <math.h>

#define F32S(...) ((float[]){__VA_ARGS__})
#define I32S(...) ((int32_t[]){__VA_ARGS__})

static rj_context *context;

static union {
    float f32[8];
    int8_t i8[8];
    int32_t i32[8];
    int64_t i64[8];
} first, second;

static void run_on(rj_op op, const rj_tensor *inputs, size_t input_count, const void *data) {
    rj_kernel *kernel;
    expect_ok(rj_compile(context, &op, inputs, input_count, NULL, &kernel));
    memset(&first, 0xa5, sizeof first);
    memset(&second, 0xa5, sizeof second);
    expect_ok(rj_kernel_run(kernel, &data, 1, (void *[]){&first, &second},
                            op.stats.count == 2 ? 2 : 1, NULL));
    rj_kernel_release(kernel);
}

static void run(rj_op op, rj_tensor input, const void *data) {
    run_on(op, &input, 1, data);
}

#define expect_first(array) assert_memory_equal(&first, array, sizeof(array))

static void corrections(void **state) {
    (void)state;
    const rj_tensor pair = INPUT(RJ_F32, 2);
    for (rj_dialect d = RJ_NUMPY; (int)d < RJ_DIALECT_END; d++) {
        rj_op op = RJ_OP(OF(RJ_VAR, RJ_MEAN), .dialect = d);
        run(op, pair, F32S(1, 5));
        assert_true(first.f32[0] == (d == RJ_TORCH ? 8 : 4) && second.f32[0] == 3);
        op.correction = (rj_real)RJ_REAL(1.5);
        run(op, pair, F32S(1, 5));
        expect_first(F32S(16));
        op.correction = (rj_real)RJ_REAL(3);
        run(op, pair, F32S(1, 5));
        assert_true(first.f32[0] == (d == RJ_ND4J ? 0 : INFINITY));
        run(op, pair, F32S(5, 5));
        assert_true(d == RJ_ND4J ? first.f32[0] == 0 : isnan(first.f32[0]));
        op.skip_nan = true;
        run(op, pair, F32S(1, 5));
        assert_true(d == RJ_ND4J ? first.f32[0] == 0 : isnan(first.f32[0]));
    }
}

static void variance_is_never_negative(void **state) {
    (void)state;
    const rj_op op = RJ_OP(OF(RJ_VAR), .dialect = RJ_ND4J);
    run(op, INPUT(RJ_F32, 5), F32S(30000, 30001, 30002, 30003, 30004));
    expect_first(F32S(2));
    run(op, INPUT(RJ_F32, 3), F32S(0.1F, 0.1F, 0.1F));
    expect_first(F32S(0));
}

static void extremes_have_no_finite_start(void **state) {
    (void)state;
    const rj_dialect dialects[] = {RJ_ONNX, RJ_TENSORFLOW, RJ_ND4J};
    for (int i = 0; i < 3; i++) {
        const rj_op op = RJ_OP(OF(RJ_MIN, RJ_MAX), .dialect = dialects[i]);
        run(op, INPUT(RJ_F32, 0), NULL);
        assert_true(first.f32[0] == INFINITY && second.f32[0] == -INFINITY);
        run(op, INPUT(RJ_I32, 0), NULL);
        assert_true(first.i32[0] == INT32_MAX && second.i32[0] == INT32_MIN);
    }
    run(RJ_OP(OF(RJ_ABS_MAX), .dialect = RJ_ND4J), INPUT(RJ_F32, 0), NULL);
    expect_first(F32S(0));
    run(RJ_OP(OF(RJ_MAX), .dialect = RJ_MINDSPORE), INPUT(RJ_F32, 2), F32S(-INFINITY, -INFINITY));
    expect_first(F32S(-INFINITY));
}

static void integers(void **state) {
    (void)state;
    const rj_tensor square = INPUT(RJ_I32, 2, 2);
    for (rj_dialect d = RJ_ONNX; (int)d < RJ_DIALECT_END; d++) {
        const rj_op op = RJ_OP(OF(RJ_MEAN, RJ_SUM), .dialect = d);
        /* Truncating after either axis would give 0. */
        run(op, square, I32S(0, 1, 1, 2));
        assert_true(d == RJ_ND4J ? first.f32[0] == 1 : first.i32[0] == 1);
        run(op, square, I32S(-1, -2, -2, -2));
        assert_true(d == RJ_ND4J ? first.f32[0] == -1.75F : first.i32[0] == -1);
        run(op, square, I32S(INT32_MAX, 1, 0, 0));
        assert_true(second.i32[0] == INT32_MIN);
    }
}

static void integers_with_results_of_another_type(void **state) {
    (void)state;
    const int8_t hundreds[] = {100, -100};
    run(RJ_OP(OF(RJ_L1, RJ_SUM_SQUARE), .dialect = RJ_ND4J), INPUT(RJ_I8, 2), hundreds);
    assert_true(first.f32[0] == 200 && second.f32[0] == 20000);
    run(RJ_OP(OF(RJ_ABS_MAX), .dialect = RJ_ND4J), INPUT(RJ_I8, 2), (int8_t[]){100, -128});
    expect_first(F32S(128));

    run(RJ_OP(OF(RJ_ANY, RJ_ALL), .dialect = RJ_TORCH), INPUT(RJ_U8, 2), (uint8_t[]){0, 200});
    assert_true(first.i8[0] == 1 && second.i8[0] == 0);
    run(RJ_OP(OF(RJ_LOGSUMEXP), .dialect = RJ_TORCH), INPUT(RJ_I8, 2), hundreds);
    expect_first(F32S(100));
    run(RJ_OP(.kind = RJ_BROADCAST_GRADIENT, .shape = RJ_DIMS(1), .dialect = RJ_TORCH),
        INPUT(RJ_I8, 2), (int8_t[]){100, 100});
    assert_int_equal(first.i64[0], 200);
}

static void tensorflow_indexes_the_first_axis(void **state) {
    (void)state;
    run(RJ_OP(OF(RJ_ARGMAX), .dialect = RJ_TENSORFLOW), INPUT(RJ_F32, 3, 3),
        F32S(1, 9, 3, 7, 5, 6, 4, 2, 8));
    expect_first(((int64_t[]){1, 0, 2}));
}

static void broadcasts_with_a_shape_as_input(void **state) {
    (void)state;
    rj_tensor inputs[] = {INPUT(RJ_F32, 2, 1),
                          RJ_TENSOR(.dtype = RJ_I32, .shape = RJ_DIMS(3), .values = I32S(2, 1, 2))};
    run_on(RJ_OP(.kind = RJ_BROADCAST, .dialect = RJ_ONNX), inputs, 2, F32S(1, 2));
    expect_first(F32S(1, 1, 2, 2, 1, 1, 2, 2));
    inputs[1].values = I32S(4, -1, -1);
    run_on(RJ_OP(.kind = RJ_BROADCAST, .dialect = RJ_TORCH), inputs, 2, F32S(1, 2));
    expect_first(F32S(1, 2, 1, 2, 1, 2, 1, 2));
}

static void mindspore(void **state) {
    (void)state;
    const float data[] = {1, -2, 3, -4, 5, -6, 7, -8};
    const rj_tensor cube = INPUT(RJ_F32, 2, 2, 2);
    rj_op op = RJ_OP(OF(RJ_L1), .axes = RJ_AXES(1), .dialect = RJ_MINDSPORE, .reduce_to_end = true);
    run(op, cube, data);
    expect_first(F32S(10, 26));
    op.coeff = -0.5;
    run(op, cube, data);
    expect_first(F32S(-5, -13));
    op.reduce_to_end = false;
    run(op, cube, data);
    expect_first(F32S(4, 6, 12, 14));

    /* The mean of q - 10 is 25, which stands for 12.5, and that is 50 steps of 0.25. */
    run(RJ_OP(OF(RJ_MEAN), .in_quantization = RJ_QUANTIZED(0.5, 10),
              .out_quantization = RJ_QUANTIZED(0.25, -3), .dialect = RJ_MINDSPORE),
        INPUT(RJ_I8, 2, 2), (int8_t[]){20, 31, 40, 49});
    assert_int_equal(first.i8[0], 47);

    rj_kernel *kernel;
    expect_refusal(rj_compile(context, &op, &INPUT(RJ_F32, RJ_UNKNOWN, 3), 1, NULL, &kernel),
                   RJ_ERROR_ARGUMENT, "(?, 3) has an unknown extent");
}

static void onnx(void **state) {
    (void)state;
    const rj_tensor square = INPUT(RJ_F32, 2, 2);
    run(RJ_OP(OF(RJ_SUM_SQUARE, RJ_LOG_SUM), .dialect = RJ_ONNX, .noop_with_empty_axes = true),
        square, F32S(1, 0, 3, 2));
    expect_first(F32S(1, 0, 9, 4));
    assert_true(second.f32[0] == 0 && second.f32[1] == -INFINITY);
    assert_true(fabs(second.f32[2] - log(3)) < 0x1p-22);
    rj_op op = RJ_OP(OF(RJ_ARGMAX), .dialect = RJ_ONNX);
    run(op, square, F32S(7, 1, 7, 2));
    assert_true(first.i64[0] == 0 && first.i64[1] == 1);
    op.last_index = true;
    run(op, square, F32S(7, 1, 7, 2));
    assert_true(first.i64[0] == 1 && first.i64[1] == 1);
}

static void tile_and_its_gradient(void **state) {
    (void)state;
    rj_tensor inputs[] = {INPUT(RJ_F32, 2, 1),
                          RJ_TENSOR(.dtype = RJ_I32, .shape = RJ_DIMS(2), .values = I32S(2, 2))};
    run_on(RJ_OP(.kind = RJ_TILE, .dialect = RJ_TENSORFLOW), inputs, 2, F32S(1, 2));
    expect_first(F32S(1, 1, 2, 2, 1, 1, 2, 2));
    run(RJ_OP(.kind = RJ_TILE, .multiples = RJ_DIMS(2), .dialect = RJ_MINDSPORE), inputs[0],
        F32S(1, 2));
    expect_first(F32S(1, 2, 1, 2));
    inputs[0] = INPUT(RJ_F32, 4, 2);
    run_on(RJ_OP(.kind = RJ_TILE_GRADIENT, .dialect = RJ_TENSORFLOW), inputs, 2,
           F32S(1, 2, 3, 4, 5, 6, 7, 8));
    expect_first(F32S(14, 22));
}

static void equal_work_shares_a_kernel(void **state) {
    (void)state;
    const rj_tensor inputs[] = {
        INPUT(RJ_F32, 4, 5, 6),
        RJ_TENSOR(.dtype = RJ_I32, .shape = RJ_DIMS(2), .values = I32S(1, 0))};
    rj_kernel *reference;
    expect_ok(rj_compile(context, &RJ_OP(OF(RJ_VAR), .axes = RJ_AXES(0, 1)), inputs, 1, NULL,
                         &reference));
    for (rj_dialect d = RJ_NUMPY; (int)d < RJ_DIALECT_END; d++) {
        rj_kernel *kernel;
        expect_ok(rj_compile(context, &RJ_OP(OF(RJ_VAR), .correction = RJ_REAL(0), .dialect = d),
                             inputs, 2, NULL, &kernel));
        assert_ptr_equal(kernel, reference);
        rj_kernel_release(kernel);
    }
    rj_kernel_release(reference);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(corrections),
        cmocka_unit_test(variance_is_never_negative),
        cmocka_unit_test(extremes_have_no_finite_start),
        cmocka_unit_test(integers),
        cmocka_unit_test(integers_with_results_of_another_type),
        cmocka_unit_test(tensorflow_indexes_the_first_axis),
        cmocka_unit_test(broadcasts_with_a_shape_as_input),
        cmocka_unit_test(mindspore),
        cmocka_unit_test(onnx),
        cmocka_unit_test(tile_and_its_gradient),
        cmocka_unit_test(equal_work_shares_a_kernel),
    };
    if (rj_context_create(NULL, &context) != RJ_OK)
        return 1;
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    rj_context_destroy(context);
    return failures;
}
