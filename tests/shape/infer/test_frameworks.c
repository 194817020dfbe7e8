/* What each framework's op carries, as far as inference shows it. */
#include "shape/base/list.h"
#include "shape/op/lookup.h"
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
        {"ReduceMean", RJ_MIR, RJ_MEAN},       {"GlobalMaxPool", RJ_ONNX, RJ_MAX},
        {"aten::max.dim", RJ_TORCH, RJ_MAX},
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
    expect_refusal(rj_op_lookup(RJ_TORCH, "", &op), RJ_ERROR_ARGUMENT, "aten::special_log_softmax");
    expect_refusal(rj_op_lookup(RJ_ONNX, NULL, &op), RJ_ERROR_ARGUMENT, "name is NULL");
    assert_int_equal(op.stats.at[0], RJ_PROD);
}

/* The name gives the op of this text, which then survives being written and read. */
static void expect_means(rj_dialect dialect, const char *name, const char *meaning) {
    const rj_op found = named(dialect, name);
    rj_op meant = RJ_OP();
    expect_ok(rj_op_parse(meaning, &meant));
    meant.dialect = dialect;
    char text[RJ_OP_TEXT_SIZE];
    rj_op again = RJ_OP();
    expect_ok(rj_op_format(&found, text, sizeof text));
    expect_ok(rj_op_parse(text, &again));
    if (!rj_op_equal(&found, &meant) || !rj_op_equal(&found, &again))
        fail_msg("%s is %s, expected %s", name, text, meaning);
    assert_int_equal(rj_op_hash(&again), rj_op_hash(&found));
}

static void names_that_imply_more_than_a_statistic(void **state) {
    (void)state;
    expect_means(RJ_NUMPY, "average", "mean");
    expect_means(RJ_NUMPY, "linalg.norm", "l2");
    expect_means(RJ_NUMPY, "linalg.vector_norm", "l2");
    expect_means(RJ_NUMPY, "linalg.matrix_norm", "l2(axes=[-2,-1])");
    expect_means(RJ_TORCH, "aten::linalg_vector_norm", "l2");
    expect_means(RJ_TORCH, "aten::linalg_matrix_norm.str_ord", "l2(axes=[-2,-1])");
    expect_means(RJ_TORCH, "aten::expand", "broadcast");
    expect_means(RJ_TORCH, "aten::repeat", "tile");
    expect_means(RJ_ONNX, "Expand", "broadcast");
    expect_means(RJ_ONNX, "GlobalAveragePool", "mean(axes=[2], reduce_to_end=true)");
    expect_means(RJ_ONNX, "GlobalMaxPool", "max(axes=[2], reduce_to_end=true)");
    expect_means(RJ_ONNX, "GlobalLpPool", "l2(axes=[2], reduce_to_end=true)");
    expect_means(RJ_MINDSPORE, "ArgMaxFusion", "argmax(axes=[0], out_dtype=i32)");
    expect_means(RJ_MINDSPORE, "ArgMinFusion", "argmin(axes=[0], out_dtype=i32)");
    expect_means(RJ_MINDSPORE, "Reduce", "mean");
    expect_means(RJ_MINDSPORE, "ReduceFusion", "mean");
    expect_means(RJ_MINDSPORE, "All", "all");
    expect_means(RJ_MINDSPORE, "TileFusion", "tile");
    expect_means(RJ_MINDSPORE, "BroadcastTo", "broadcast");
    expect_means(RJ_ND4J, "moments", "mean,var");
    expect_means(RJ_ND4J, "tile_bp", "tile_gradient");
    expect_means(RJ_ND4J, "broadcast_to", "broadcast");
    expect_means(RJ_ND4J, "tile_to_shape", "broadcast");
    expect_means(RJ_ND4J, "tile_to_shape_bp", "broadcast_gradient");
    expect_means(RJ_MIR, "broadcast", "broadcast");
    expect_means(RJ_NUMPY, "median", "median");
}

static void torch_overloads(void **state) {
    (void)state;
    expect_means(RJ_TORCH, "aten::mean.dim", "mean");
    expect_means(RJ_TORCH, " ATEN::SUM.dim_intlist\n", "sum");
    expect_means(RJ_TORCH, "aten::nansum.default", "nansum");
    expect_means(RJ_TORCH, "aten::var_mean.correction", "var_mean");
    expect_means(RJ_TORCH, "aten::max", "max");
    expect_means(RJ_TORCH, "aten::nanmedian.default", "nanmedian");
    expect_means(RJ_TORCH, "aten::max.dim", "max,argmax");
    expect_means(RJ_TORCH, "aten::min.dim_min", "min,argmin");
    static const char *const others[] = {
        "aten::max.other", "aten::min.out",   "aten::sum.int",      "aten::mean.",
        "aten::mean.di",   "aten::mean.dims", "aten::mean.out dim", "aten::max.dim.out"};
    for (size_t i = 0; i < sizeof others / sizeof others[0]; i++)
        expect_refusal(rj_op_lookup(RJ_TORCH, others[i], &RJ_OP()), RJ_ERROR_ARGUMENT,
                       "no such overload, or it does other work");
    expect_refusal(rj_op_lookup(RJ_TORCH, "aten::maximum", &RJ_OP()), RJ_ERROR_ARGUMENT,
                   "the ops of the torch dialect are aten::sum, ");
    expect_refusal(rj_op_lookup(RJ_ONNX, "ReduceSum.default", &RJ_OP()), RJ_ERROR_ARGUMENT,
                   "the ops of the onnx dialect");
}

static void global_pools_take_any_rank(void **state) {
    (void)state;
    const rj_op pool = named(RJ_ONNX, "GlobalAveragePool");
    expect_shape(infer(pool, INPUT(RJ_F32, 2, 3)), "(2, 3)");
    expect_shape(infer(pool, CUBE), "(2, 3, 1)");
    expect_shape(infer(pool, INPUT(RJ_F32, RJ_UNKNOWN, 3, 4, RJ_UNKNOWN, 6)), "(?, 3, 1, 1, 1)");
    expect_refusal(infer(pool, INPUT(RJ_F32, 2)), RJ_ERROR_AXIS, "axis 2 is out of range");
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

static void nd4j_prefers_full_multiples_in_the_op(void **state) {
    (void)state;
    const rj_tensor matrix = INPUT(RJ_F32, 2, 3);
    rj_op op = RJ_OP(.kind = RJ_TILE, .multiples = RJ_DIMS(1, 1), .dialect = RJ_ND4J);
    expect_shape(infer_with(op, matrix, I32S(2, 3)), "(2, 3)");
    expect_shape(infer_with(op, matrix, I32S(-2)), "(2, 3)");
    expect_shape(infer_with(op, matrix, INPUT(RJ_I32, 2)), "(2, 3)");
    op.kind = RJ_TILE_GRADIENT;
    expect_shape(infer_with(op, matrix, I32S(2, 3)), "(2, 3)");
    op.multiples = (rj_list)RJ_DIMS(1);
    expect_shape(infer_with(op, matrix, I32S(2, 3)), "(1, 1)");
    op.kind = RJ_TILE;
    expect_shape(infer_with(op, matrix, I32S(2, 3)), "(4, 9)");
}

static void nd4j_reads_any_second_input_as_integers(void **state) {
    (void)state;
    const rj_op sum = named(RJ_ND4J, "reduce_sum");
    const rj_tensor first_and_last[] = {CONSTANT(RJ_I8, int8_t, 0, -1),
                                        CONSTANT(RJ_I16, int16_t, -3, 2),
                                        CONSTANT(RJ_U8, uint8_t, 0, 2),
                                        CONSTANT(RJ_U16, uint16_t, 0, 2),
                                        CONSTANT(RJ_U32, uint32_t, 0, 2),
                                        CONSTANT(RJ_U64, uint64_t, 0, 2),
                                        CONSTANT(RJ_F32, float, -0.9F, 2.9F),
                                        CONSTANT(RJ_F64, double, 0.5, -1.5),
                                        CONSTANT(RJ_F16, uint16_t, 0x03ff, 0xbe00),
                                        CONSTANT(RJ_BF16, uint16_t, 0x3f00, 0x4020)};
    for (size_t i = 0; i < sizeof first_and_last / sizeof first_and_last[0]; i++)
        expect_shape(infer_with(sum, CUBE, first_and_last[i]), "(3)");
    expect_shape(infer_with(sum, CUBE, CONSTANT(RJ_BOOL, uint8_t, 7)), "(2, 4)");
    expect_refusal(infer_with(sum, CUBE, CONSTANT(RJ_U8, uint8_t, 255)), RJ_ERROR_AXIS, "axis 255");

    const rj_tensor unreadable[] = {
        CONSTANT(RJ_F32, float, 0, NAN), CONSTANT(RJ_F64, double, 0, 0x1p63),
        CONSTANT(RJ_F16, uint16_t, 0, 0x7c00), CONSTANT(RJ_U64, uint64_t, 0, UINT64_MAX)};
    for (size_t i = 0; i < sizeof unreadable / sizeof unreadable[0]; i++)
        expect_refusal(infer_with(sum, CUBE, unreadable[i]), RJ_ERROR_ARGUMENT,
                       "element 1 of the second input, axes, is NaN or too large");

    rj_tensor matrix = I32S(1, 2, 3, 4);
    matrix.shape = (rj_list)RJ_DIMS(1, 1);
    expect_shape(infer_with(sum, CUBE, matrix), "(2, 4)");
    matrix.shape = (rj_list)RJ_DIMS(2, 2);
    matrix.strides = (rj_list)RJ_DIMS(1, 2);
    expect_shape(infer_with(named(RJ_ND4J, "tile"), INPUT(RJ_F32, 1, 1, 1, 1), matrix),
                 "(1, 3, 2, 4)");
}

static void a_broadcast_takes_its_shape_as_an_input(void **state) {
    (void)state;
    rj_op op = named(RJ_TENSORFLOW, "BroadcastTo");
    expect_shape(infer_with(op, INPUT(RJ_F32, 3, 1), I32S(2, 3, 4)), "(2, 3, 4)");
    expect_shape(infer_with(op, CUBE, I64S(2, 3, 4)), "(2, 3, 4)");
    assert_true(result.identity);
    expect_refusal(infer_with(op, CUBE, I32S(2, -1, 4)), RJ_ERROR_ARGUMENT, "shape[1] is -1");
    expect_refusal(infer_with(op, CUBE, I32S(2, 1, 4)), RJ_ERROR_ARGUMENT, "does not broadcast");
    expect_refusal(infer(op, CUBE), RJ_ERROR_ARGUMENT, "needs shape, in the op or as a second");
    op.shape = (rj_list)RJ_DIMS(2, 3, 4);
    expect_refusal(infer_with(op, CUBE, I32S(2, 3, 4)), RJ_ERROR_ARGUMENT, "shape is given twice");

    expect_shape(infer_with(named(RJ_ONNX, "Expand"), INPUT(RJ_F32, 2, 7, 1), I64S(2, 1, 384)),
                 "(2, 7, 384)");
    expect_shape(infer_with(named(RJ_TORCH, "aten::expand"), CUBE, I64S(5, -1, -1, 4)),
                 "(5, 2, 3, 4)");
    op = named(RJ_TORCH, "aten::sum_to_size");
    expect_shape(infer_with(op, CUBE, I64S(3, 1)), "(3, 1)");
    expect_refusal(infer_with(op, CUBE, I64S(-1, 1)), RJ_ERROR_ARGUMENT, "shape[0] is -1");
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
        cmocka_unit_test(names_that_imply_more_than_a_statistic),
        cmocka_unit_test(torch_overloads),
        cmocka_unit_test(global_pools_take_any_rank),
        cmocka_unit_test(one_op_serves_other_operands),
        cmocka_unit_test(mindspore_defers_and_carries_the_format),
        cmocka_unit_test(every_kind_defers),
        cmocka_unit_test(mindspore_reduces_to_the_end),
        cmocka_unit_test(nd4j_has_three_sources_of_axes),
        cmocka_unit_test(nd4j_prefers_full_multiples_in_the_op),
        cmocka_unit_test(nd4j_reads_any_second_input_as_integers),
        cmocka_unit_test(a_broadcast_takes_its_shape_as_an_input),
        cmocka_unit_test(tensorflow_checks_its_multiples),
        cmocka_unit_test(onnx_takes_axes_as_an_input),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
