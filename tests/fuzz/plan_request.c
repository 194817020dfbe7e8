#include "shape/base/arith.h"
#include "shape/infer/inputs.h"
#include "shape/op/dialect.h"
#include "shape/op/stat.h"
#include "shape/target/target.h"
#include "tests/fuzz/plan.h"

typedef struct {
    const uint8_t *at;
    size_t left;
    int64_t room;    /* by which the extents so far can grow within RJ_MAX_ELEMENTS */
    int64_t longest; /* extent; a low one leaves room for many loops */
} dice;

/* Below `count`, which is at most 256; 0 once the bytes run out. */
static int roll(dice *d, int count) {
    if (d->left == 0)
        return 0;
    d->left--;
    return *d->at++ % count;
}

static bool one_in(dice *d, int count) {
    return roll(d, count) == count - 1;
}

/* Small, or near a small multiple of any power of two. */
static int64_t draw_number(dice *d) {
    if (!one_in(d, 3))
        return one_in(d, 3) ? roll(d, 256) : 1 + roll(d, 3);
    const uint64_t multiple = 1 + (uint64_t)roll(d, 8);
    const uint64_t round = multiple << roll(d, 64);
    return (int64_t)(round + (uint64_t)roll(d, 7) - 3);
}

static int64_t draw_extent(dice *d) {
    const int64_t number = draw_number(d);
    if (one_in(d, 64))
        return number;
    const int64_t extent = rj_clamp(number, 1, rj_min(d->room, d->longest));
    d->room /= extent;
    return extent;
}

static rj_list draw_extents(dice *d, int count) {
    rj_list extents = {.set = true, .count = count};
    for (int i = 0; i < count; i++)
        extents.at[i] = draw_extent(d);
    return extents;
}

/* Lengthens one stride until the span in bytes all but overflows. */
static void stretch(dice *d, const rj_list *shape, rj_dtype dtype, rj_list *strides) {
    const int axis = roll(d, shape->count);
    uint64_t room = INT64_MAX / rj_dtype_size(dtype) - 1;
    for (int a = 0; a < shape->count; a++) {
        const uint64_t stride = (uint64_t)strides->at[a];
        if (a != axis)
            room -= (strides->at[a] < 0 ? -stride : stride) * ((uint64_t)shape->at[a] - 1);
    }
    if (shape->at[axis] > 1) {
        const uint64_t stride = room / (uint64_t)(shape->at[axis] - 1) - (uint64_t)roll(d, 3);
        strides->at[axis] = (int64_t)(one_in(d, 2) ? -stride : stride);
    }
}

/* Unset, or a view with its axes in any order, with gaps, flips, and some strides of any value. */
static rj_list draw_strides(dice *d, const rj_list *shape, rj_dtype dtype) {
    if (roll(d, 3) == 0)
        return (rj_list){0};
    rj_list strides = {.set = true, .count = shape->count};
    int order[RJ_MAX_RANK] = {0};
    for (int i = 0; i < shape->count; i++) {
        const int other = i - roll(d, i + 1);
        order[i] = order[other];
        order[other] = i;
    }
    uint64_t dense = 1;
    for (int i = shape->count - 1; i >= 0; i--) {
        dense += one_in(d, 6) ? (uint64_t)draw_number(d) : 0;
        const uint64_t stride = one_in(d, 8) ? (uint64_t)draw_number(d) : dense;
        strides.at[order[i]] = (int64_t)(one_in(d, 4) ? -stride : stride);
        dense *= (uint64_t)shape->at[order[i]];
    }
    if (shape->count > 0 && one_in(d, 4))
        stretch(d, shape, dtype, &strides);
    return strides;
}

static rj_dtype draw_dtype(dice *d) {
    return (rj_dtype)(RJ_F64 - roll(d, RJ_F64));
}

static void draw_reduction(dice *d, int rank, rj_op *op) {
    enum { STATS = RJ_LOGSUMEXP }; /* a prime, so that no step comes round early */
    const int first = roll(d, STATS);
    const int step = 1 + roll(d, STATS - 1);
    op->stats.count = one_in(d, 2) ? 1 + roll(d, STATS) : 1;
    for (int i = 0; i < op->stats.count; i++)
        op->stats.at[i] = (rj_stat)(1 + (first + i * step) % STATS);
    op->axes.set = !one_in(d, 8);
    for (int a = 0; op->axes.set && a < rank; a++)
        if (one_in(d, 2))
            op->axes.at[op->axes.count++] = one_in(d, 4) ? a - rank : a;
    op->keepdims = (rj_flag)roll(d, RJ_NO + 1);
    op->skip_nan = one_in(d, 4);
    op->last_index = one_in(d, 16);
    if (one_in(d, 16))
        op->correction = (rj_real)RJ_REAL((double)draw_number(d) / 2);
    if (one_in(d, 32))
        op->in_quantization = op->out_quantization = (rj_quantization)RJ_QUANTIZED(0.5, 3);
    op->reduce_to_end = op->dialect == RJ_MINDSPORE && one_in(d, 2);
    op->noop_with_empty_axes = op->dialect == RJ_ONNX && one_in(d, 2);
}

/* A copy goes from a small array to a large one, and its gradient back. */
static void draw_repeats(dice *d, rj_list *shape, rj_op *op) {
    const bool tiles = op->kind == RJ_TILE || op->kind == RJ_TILE_GRADIENT;
    rj_list repeats = *shape;
    rj_list large = *shape;
    for (int a = 0; a < shape->count; a++) {
        repeats.at[a] = (tiles ? one_in(d, 2) : shape->at[a] == 1) ? draw_extent(d) : 1;
        large.at[a] = (int64_t)((uint64_t)shape->at[a] * (uint64_t)repeats.at[a]);
    }
    if (tiles)
        op->multiples = one_in(d, 16) ? draw_extents(d, roll(d, RJ_MAX_RANK + 1)) : repeats;
    if (op->kind == RJ_BROADCAST) {
        op->shape = large;
    } else if (op->kind != RJ_TILE) {
        if (!tiles || one_in(d, 2))
            op->shape = *shape;
        *shape = large;
    }
}

drawn_request draw_request(const uint8_t *data, size_t size) {
    dice *d = &(dice){data, size, RJ_MAX_ELEMENTS, RJ_MAX_ELEMENTS};
    if (one_in(d, 4))
        d->longest = 2 + roll(d, 8);
    drawn_request drawn = {.op = RJ_OP(.kind = RJ_REDUCE), .input_count = 1};
    rj_tensor *input = drawn.inputs;
    drawn.tuning = rj_targets[roll(d, (int)rj_target_count)].tuning;
    *input = RJ_TENSOR(.dtype = draw_dtype(d));
    input->shape = draw_extents(d, roll(d, one_in(d, 8) ? RJ_MAX_RANK + 1 : 6));
    if (one_in(d, 4))
        drawn.op.dialect = (rj_dialect)roll(d, RJ_DIALECT_END);
    if (one_in(d, 2))
        drawn.op.kind = one_in(d, 2) ? RJ_TILE : (rj_kind)roll(d, RJ_BROADCAST_GRADIENT + 1);
    if (one_in(d, 8))
        drawn.op.out_dtype = draw_dtype(d);
    if (drawn.op.kind == RJ_REDUCE)
        draw_reduction(d, input->shape.count, &drawn.op);
    else
        draw_repeats(d, &input->shape, &drawn.op);
    input->strides = draw_strides(d, &input->shape, input->dtype);
    rj_inference result = RJ_INFERENCE();
    if (rj_infer(&drawn.op, input, 1, &result) == RJ_OK && one_in(d, 2))
        drawn.out_strides = draw_strides(d, &result.shape, result.dtypes[0]);
    return drawn;
}

static void draw_side(dice *d, drawn_request *drawn, rj_tensor_role role, rj_dtype dtype) {
    const rj_list *whole = &drawn->inputs->shape;
    const int dropped = one_in(d, 2) ? roll(d, whole->count + 1) : 0;
    rj_tensor *side = &drawn->inputs[drawn->input_count++];
    *side = RJ_TENSOR(.dtype = dtype, .shape = RJ_EMPTY, .role = role);
    for (int a = dropped; a < whole->count; a++)
        side->shape.at[side->shape.count++] = one_in(d, 3) ? 1 : whole->at[a];
    side->strides = draw_strides(d, &side->shape, dtype);
}

static void keep_weighted_stats(rj_stats *stats) {
    const rj_stats asked = *stats;
    stats->count = 0;
    for (int i = 0; i < asked.count; i++)
        if (rj_stat_rows[asked.at[i]].takes_weights)
            stats->at[stats->count++] = asked.at[i];
    if (stats->count != 1)
        stats->at[stats->count++] = RJ_WEIGHT_SUM;
}

bool draw_operands(const uint8_t *data, size_t size, drawn_request *drawn) {
    dice *d = &(dice){data + size / 2, size - size / 2, RJ_MAX_ELEMENTS, RJ_MAX_ELEMENTS};
    if (drawn->op.kind != RJ_REDUCE || !one_in(d, 2))
        return false;
    if (one_in(d, 2))
        draw_side(d, drawn, RJ_MASK, RJ_BOOL);
    if (one_in(d, 2)) {
        draw_side(d, drawn, RJ_WEIGHTS, draw_dtype(d));
        keep_weighted_stats(&drawn->op.stats);
    }
    if (one_in(d, 4))
        draw_side(d, drawn, RJ_INVERSE_MASK, RJ_BOOL);
    for (size_t i = 0; i < drawn->input_count; i++) {
        drawn->inputs[i].byte_swapped = one_in(d, 4);
        drawn->inputs[i].strides_in_bytes = one_in(d, 4);
    }
    return true;
}

bool draw_selection(const uint8_t *data, size_t size, drawn_request *drawn) {
    dice *d = &(dice){data + size / 2, size - size / 2, RJ_MAX_ELEMENTS, RJ_MAX_ELEMENTS};
    if (drawn->op.kind != RJ_REDUCE)
        return false;
    rj_op *op = &drawn->op;
    *op = RJ_OP(.kind = RJ_MEDIAN, .axes = op->axes, .keepdims = op->keepdims,
                .skip_nan = op->skip_nan);
    if (one_in(d, 2)) {
        op->kind = RJ_QUANTILE;
        op->method = (rj_method)roll(d, RJ_METHOD_NORMAL_UNBIASED + 1);
        op->q.count = 1 + (int32_t)roll(d, RJ_MAX_OUTPUTS);
        for (int i = 0; i < op->q.count; i++)
            op->q.at[i] = (double)roll(d, 101) / 100;
    }
    return true;
}

bool draw_normalization(const uint8_t *data, size_t size, drawn_request *drawn) {
    dice *d = &(dice){data + size / 3, size - size / 3, RJ_MAX_ELEMENTS, RJ_MAX_ELEMENTS};
    if (drawn->op.kind != RJ_REDUCE || !one_in(d, 2))
        return false;
    const bool has_weights = rj_input_with_role(drawn->inputs, drawn->input_count, RJ_WEIGHTS);
    const rj_kind kind = (rj_kind)(RJ_LAYER_NORM + roll(d, has_weights ? 2 : 5));
    drawn->op = RJ_OP(.kind = kind, .axes = drawn->op.axes,
                      .with_stats = kind < RJ_SOFTMAX && one_in(d, 2));
    if (one_in(d, 4))
        drawn->op.out_dtype = (rj_dtype)(RJ_F16 + roll(d, 4));
    if (kind == RJ_LAYER_NORM && one_in(d, 2))
        draw_side(d, drawn, RJ_BIAS, draw_dtype(d));
    drawn->out_strides = draw_strides(d, &drawn->inputs->shape, RJ_F64);
    return true;
}
