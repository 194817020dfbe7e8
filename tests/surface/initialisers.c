/* Every initialiser, in the part of the language that C and C++ share. */
#include <redjit.h>

#undef NDEBUG
#include <assert.h>

static const rj_list last_axis = RJ_AXES(-1);

static void empty_structs(void) {
    const rj_op op = RJ_OP();
    const rj_tensor tensor = RJ_TENSOR();
    const rj_inference inference = RJ_INFERENCE();
    const rj_options options = RJ_OPTIONS();
    const rj_run_options run = RJ_RUN_OPTIONS();
    const rj_context_options context = RJ_CONTEXT_OPTIONS();
    const rj_cache_info info = RJ_CACHE_INFO();
    assert(op.size == sizeof op && !op.axes.set && op.label[0] == 0);
    assert(tensor.size == sizeof tensor && !tensor.values);
    assert(inference.size == sizeof inference && info.size == sizeof info);
    assert(options.size == sizeof options && run.size == sizeof run);
    assert(context.size == sizeof context);
}

static void lists(int64_t rows, size_t columns, int depth) {
    const rj_tensor x = RJ_TENSOR(.dtype = RJ_F32, .shape = RJ_DIMS(rows++, columns, depth, 1 << 4),
                                  .strides = RJ_DIMS(-1, 0, INT64_C(1) << 40, RJ_UNKNOWN));
    assert(x.shape.set && x.shape.count == 4 && x.shape.at[0] == 5 && x.shape.at[1] == 6);
    assert(rows == 6 && x.shape.at[2] == 7 && x.shape.at[3] == 16);
    assert(x.strides.at[0] == -1 && x.strides.at[3] == RJ_UNKNOWN);

    rj_op op = RJ_OP(.stats = RJ_STATS(RJ_SUM), .axes = RJ_EMPTY);
    assert(op.axes.set && op.axes.count == 0);
    op.axes = (rj_list)RJ_AXES(0, -2);
    assert(op.axes.count == 2 && op.axes.at[1] == -2);
    assert(last_axis.count == 1 && last_axis.at[0] == -1);

    const rj_tensor y = RJ_TENSOR(.dtype = RJ_U8, .shape = rj_list_of(x.shape.at, 2));
    assert(y.shape.set && y.shape.count == 2 && y.shape.at[1] == 6);
#ifdef __cplusplus
    const rj_list none = RJ_DIMS();
    assert(none.set && none.count == 0);
#endif
}

static void attributes(rj_stat stat, int correction, float scale, int64_t zero_point) {
    const rj_op op =
        RJ_OP(.stats = RJ_STATS(stat, RJ_MEAN), .keepdims = RJ_YES,
              .correction = RJ_REAL(correction), .in_quantization = RJ_QUANTIZED(scale, zero_point),
              .out_quantization = RJ_QUANTIZED(2, -128));
    assert(op.stats.count == 2 && op.stats.at[0] == RJ_VAR && op.stats.at[1] == RJ_MEAN);
    assert(op.correction.set && op.correction.value == 1);
    assert(op.in_quantization.scale == 0.5 && op.in_quantization.zero_point == -3);
    assert(op.out_quantization.scale == 2 && op.out_quantization.zero_point == -128);
}

static void numbers(float real, int whole, uint64_t large) {
    const rj_op op = RJ_OP(.stats = RJ_STATS(RJ_MAX), .initial = RJ_FLOAT(real));
    const rj_number low = RJ_SIGNED(whole), high = RJ_UNSIGNED(large);
    assert(op.initial.dtype == RJ_F64 && op.initial.real == 0.5);
    assert(low.dtype == RJ_I64 && low.whole == -3);
    assert(high.dtype == RJ_U64 && (uint64_t)high.whole == UINT64_MAX);
}

static void quantiles(float share, int whole) {
    const rj_op op =
        RJ_OP(.kind = RJ_QUANTILE, .method = RJ_METHOD_LOWER, .q = RJ_QUANTILES(0.1, share, whole));
    assert(op.q.count == 3 && op.q.at[0] == 0.1 && op.q.at[1] == 0.5 && op.q.at[2] == 1);
}

int main(void) {
    quantiles(0.5F, 1);
    numbers(0.5F, -3, UINT64_MAX);
    empty_structs();
    lists(5, 6, 7);
    attributes(RJ_VAR, 1, 0.5F, -3);
}
