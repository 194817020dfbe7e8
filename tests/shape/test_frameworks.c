/* What each framework's op carries, as far as inference shows it. */
#include "shape/list.h"
#include "shape/lookup.h"
#include "tests/shape/expect.h"

#include <math.h>

#define CUBE INPUT(RJ_F32, 2, 3, 4)
#define CONSTANT(type, element, ...)                                    \
    RJ_TENSOR(.dtype = (type), .shape = RJ_DIMS(RJ_ARITY(__VA_ARGS__)), \
              .values = (const element[]){__VA_ARGS__})
#define I32S(...) CONSTANT(RJ_I32, int32_t, __VA_ARGS__)
#define I64S(...) CONSTANT(RJ_I64, int64_t, __VA_ARGS__)

static rj_inference result;

static rj_status infer(rj_op op, rj_tensor input) {
    result = RJ_INFERENCE();
    return rj_infer(&op, &input, 1, &result);
}

static rj_status infer_with(rj_op op, rj_tensor input, rj_tensor constant) {
    result = RJ_INFERENCE();
    return rj_infer(&op, (rj_tensor[]){input, constant}, 2, &result);
}

#define expect_shape(call, shown)                                     \
    do {                                                              \
        expect_ok(call);                                              \
        assert_string_equal(rj_list_show(&result.shape).text, shown); \
    } while (0)

static rj_op named(rj_dialect dialect, const char *name) {
    rj_op op = RJ_OP(.dialect = RJ_NUMPY);
    expect_ok(rj_op_lookup(dialect, name, &op));
    assert_int_equal(op.dialect, dialect);
    return op;
}

static void lookup(void **state) {
    (void)state;
    static const struct {
        const char *name;
        rj_dialect dialect;
        rj_stat stat;
    } known[] = {
        {"ReduceSum", RJ_ONNX, RJ_SUM},        {"ReduceProd", RJ_ONNX, RJ_PROD},
        {"ReduceMean", RJ_ONNX, RJ_MEAN},      {"ReduceMin", RJ_ONNX, RJ_MIN},
        {"ReduceMax", RJ_ONNX, RJ_MAX},        {"ReduceL1", RJ_ONNX, RJ_L1},
        {"ReduceL2", RJ_ONNX, RJ_L2},          {"ReduceSumSquare", RJ_ONNX, RJ_SUM_SQUARE},
        {"ReduceLogSum", RJ_ONNX, RJ_LOG_SUM}, {"ReduceLogSumExp", RJ_ONNX, RJ_LOGSUMEXP},
        {"ArgMin", RJ_ONNX, RJ_ARGMIN},        {"ArgMax", RJ_ONNX, RJ_ARGMAX},
        {"nanstd", RJ_NUMPY, RJ_STD},          {"aten::var_mean", RJ_TORCH, RJ_VAR},
        {"Mean", RJ_TENSORFLOW, RJ_MEAN},      {"Mean", RJ_MINDSPORE, RJ_MEAN},
        {"ReduceASum", RJ_MINDSPORE, RJ_L1},   {"reduce_norm_max", RJ_ND4J, RJ_ABS_MAX},
        {"ReduceMean", RJ_MIR, RJ_MEAN},
    };
    for (size_t i = 0; i < sizeof known / sizeof known[0]; i++) {
        const rj_op op = named(known[i].dialect, known[i].name);
        assert_int_equal(op.stats.at[0], known[i].stat);
        assert_string_equal(rj_op_framework_name(&op), known[i].name);
        expect_ok(infer(op, CUBE));
    }
    assert_int_equal(named(RJ_ONNX, " tile\n").kind, RJ_TILE);
    assert_true(named(RJ_TORCH, "aten::nansum").skip_nan);
    assert_null(rj_op_framework_name(&RJ_OP(OF(RJ_VAR), .dialect = RJ_ONNX)));
    rj_op op = RJ_OP(OF(RJ_PROD));
    expect_refusal(rj_op_lookup(RJ_MIR, "Sum", &op), RJ_ERROR_ARGUMENT,
                   "'Sum'; the ops of the mir dialect are ReduceMean");
    expect_refusal(rj_op_lookup(RJ_TORCH, "", &op), RJ_ERROR_ARGUMENT, "aten::sum_to_size");
    expect_refusal(rj_op_lookup(RJ_ONNX, NULL, &op), RJ_ERROR_ARGUMENT, "name is NULL");
    assert_int_equal(op.stats.at[0], RJ_PROD);
}

static void one_op_serves_other_operands(void **state) {
    (void)state;
    rj_op op = named(RJ_MIR, "ReduceMean");
    op.axes = (rj_list)RJ_AXES(1, 3);
    expect_shape(infer(op, INPUT(RJ_F32, 10, 2, 10, 9)), "(10, 10)");
    op.keepdims = RJ_YES;
    expect_shape(infer(op, INPUT(RJ_F16, 5, 2, 7, 9, 3)), "(5, 1, 7, 1, 3)");
}

static void mindspore_defers_and_carries_the_format(void **state) {
    (void)state;
    const rj_op mean = RJ_OP(OF(RJ_MEAN), .axes = RJ_AXES(1, 2), .dialect = RJ_MINDSPORE);
    rj_tensor image = INPUT(RJ_F16, RJ_UNKNOWN, RJ_UNKNOWN, 7, 3);
    image.format = RJ_NHWC;
    expect_shape(infer(mean, image), "(?, 3)");
    assert_true(result.deferred);
    assert_int_equal(result.format, RJ_NHWC);
    assert_int_equal(result.dtypes[0], RJ_F16);
    expect_shape(infer(mean, CUBE), "(2)");
    assert_false(result.deferred);
    expect_refusal(infer(mean, INPUT(RJ_F32, RJ_UNKNOWN, 2)), RJ_ERROR_AXIS, "axis 2");
    memset(&image.format, 0xff, sizeof image.format);
    expect_refusal(infer(mean, image), RJ_ERROR_ARGUMENT, "format is -1");
}

static void every_kind_defers(void **state) {
    (void)state;
    const rj_tensor batch = INPUT(RJ_F32, RJ_UNKNOWN, 6);
    expect_shape(infer(RJ_OP(OF(RJ_ARGMAX)), batch), "()");
    expect_shape(infer(RJ_OP(.kind = RJ_TILE, .multiples = RJ_DIMS(2, 1)), batch), "(?, 6)");
    assert_false(result.identity);
    expect_shape(infer(RJ_OP(.kind = RJ_TILE, .multiples = RJ_DIMS(1, 1)), batch), "(?, 6)");
    assert_true(result.identity);
    expect_shape(infer(RJ_OP(.kind = RJ_TILE, .multiples = RJ_DIMS(0, 2)), batch), "(0, 12)");
    rj_op op = RJ_OP(.kind = RJ_TILE_GRADIENT, .multiples = RJ_DIMS(5, 3));
    expect_shape(infer(op, batch), "(?, 2)");
    op.shape = (rj_list)RJ_DIMS(4, 2);
    expect_shape(infer(op, batch), "(4, 2)");
    expect_shape(infer(RJ_OP(.kind = RJ_BROADCAST, .shape = RJ_DIMS(4, 6)), batch), "(4, 6)");
    assert_false(result.identity);
    expect_shape(infer(RJ_OP(.kind = RJ_BROADCAST_GRADIENT, .shape = RJ_DIMS(4, 1)), batch),
                 "(4, 1)");
    expect_shape(infer(RJ_OP(.kind = RJ_BROADCAST_GRADIENT, .shape = RJ_DIMS(6)), batch), "(6)");
}

static void mindspore_reduces_to_the_end(void **state) {
    (void)state;
    rj_op op = RJ_OP(OF(RJ_SUM), .keepdims = RJ_YES, .dialect = RJ_MINDSPORE, .reduce_to_end = true,
                     .coeff = 1);
    expect_shape(infer_with(op, INPUT(RJ_I32, 2, 3, 4), I32S(-2)), "(2)");
    expect_refusal(infer(op, CUBE), RJ_ERROR_ARGUMENT, "one axis, but axes is unset");
    expect_refusal(infer_with(op, CUBE, I32S(0, 1)), RJ_ERROR_ARGUMENT, "axes is (0, 1)");
    expect_refusal(infer_with(op, CUBE, I32S(3)), RJ_ERROR_AXIS, "axis 3");
    op.coeff = 0.5;
    expect_refusal(infer_with(op, INPUT(RJ_I32, 2), I32S(0)), RJ_ERROR_TYPE, "coeff is 0.5");
    op.coeff = INFINITY;
    expect_refusal(infer_with(op, CUBE, I32S(0)), RJ_ERROR_ARGUMENT, "coeff is inf");
}

static void nd4j_has_three_sources_of_axes(void **state) {
    (void)state;
    rj_op op =
        RJ_OP(OF(RJ_SUM), .axes = RJ_AXES(1), .dialect = RJ_ND4J, .context_axes = RJ_AXES(2));
    expect_shape(infer_with(op, CUBE, I32S(0)), "(3, 4)");
    expect_shape(infer_with(op, CUBE, I32S(INT32_MAX)), "()");
    expect_shape(infer(op, CUBE), "(2, 4)");
    op.axes = (rj_list)RJ_EMPTY;
    op.out_dtype = RJ_F64;
    expect_shape(infer(op, CUBE), "(2, 3)");
    assert_int_equal(result.dtypes[0], RJ_F64);
}

static void tensorflow_checks_its_multiples(void **state) {
    (void)state;
    const rj_op tile = named(RJ_TENSORFLOW, "Tile");
    expect_shape(infer_with(tile, CUBE, I32S(2, 1, 3)), "(4, 3, 12)");
    assert_false(result.identity);
    expect_shape(infer_with(tile, CUBE, I64S(1, 1, 1)), "(2, 3, 4)");
    assert_true(result.identity);
    expect_shape(infer_with(tile, RJ_TENSOR(.dtype = RJ_F32), INPUT(RJ_I32, 0)), "()");
    assert_true(result.identity);
    expect_shape(infer_with(named(RJ_TENSORFLOW, "TileGrad"), CUBE, I64S(2, 1, 2)), "(1, 3, 2)");
    expect_refusal(infer_with(tile, CUBE, I32S(2, 1)), RJ_ERROR_ARGUMENT, "(2, 1) are too few");
    expect_refusal(infer_with(tile, CUBE, I32S(2, -1, 1)), RJ_ERROR_ARGUMENT, "multiples[1] is -1");
    expect_refusal(infer_with(tile, CUBE, INPUT(RJ_I32, 3)), RJ_ERROR_ARGUMENT, "values is NULL");
    expect_refusal(infer_with(tile, CUBE, CONSTANT(RJ_I16, int16_t, 1, 1, 1)), RJ_ERROR_TYPE,
                   "has type i16");
    rj_tensor odd = I32S(1, 1, 1);
    odd.shape = (rj_list)RJ_DIMS(1, 3);
    expect_refusal(infer_with(tile, CUBE, odd), RJ_ERROR_ARGUMENT, "shape (1, 3)");
    odd.shape = (rj_list)RJ_EMPTY;
    expect_refusal(infer_with(tile, CUBE, odd), RJ_ERROR_ARGUMENT, "shape ()");
    odd.shape = (rj_list)RJ_DIMS(RJ_UNKNOWN);
    expect_refusal(infer_with(tile, CUBE, odd), RJ_ERROR_ARGUMENT, "shape (?)");
    odd.shape = (rj_list)RJ_DIMS(65);
    expect_refusal(infer_with(tile, CUBE, odd), RJ_ERROR_LIMIT, "shape (65)");
}

static void onnx_takes_axes_as_an_input(void **state) {
    (void)state;
    rj_op op = named(RJ_ONNX, "ReduceSum");
    rj_tensor axes = I64S(0, 1, -1);
    axes.shape.at[0] = 2;
    axes.strides = (rj_list)RJ_DIMS(2);
    expect_shape(infer_with(op, CUBE, axes), "(1, 3, 1)");
    expect_shape(infer_with(op, CUBE, INPUT(RJ_I64, 0)), "(1, 1, 1)");
    op.noop_with_empty_axes = true;
    expect_shape(infer_with(op, CUBE, INPUT(RJ_I64, 0)), "(2, 3, 4)");
    expect_shape(infer_with(op, CUBE, I64S(1)), "(2, 1, 4)");
    op.axes = (rj_list)RJ_AXES(2);
    expect_refusal(infer_with(op, CUBE, I64S(1)), RJ_ERROR_ARGUMENT,
                   "(2) in the op, and (1) as an input (onnx dialect)");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lookup),
        cmocka_unit_test(one_op_serves_other_operands),
        cmocka_unit_test(mindspore_defers_and_carries_the_format),
        cmocka_unit_test(every_kind_defers),
        cmocka_unit_test(mindspore_reduces_to_the_end),
        cmocka_unit_test(nd4j_has_three_sources_of_axes),
        cmocka_unit_test(tensorflow_checks_its_multiples),
        cmocka_unit_test(onnx_takes_axes_as_an_input),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
