/* Draws which operands a request gets, how they broadcast, and their types, and which
 * normalisation it becomes. */
#include "bench/workloads/sweep_operands.h"

#include "common/layout.h"

#include <stdlib.h>

enum { MASK_ODDS = 8, WEIGHTS_ODDS = 4 };

static bool takes_weights(const rj_stats *stats) {
    for (int i = 0; i < stats->count; i++) {
        const rj_stat stat = stats->at[i];
        if (stat != RJ_SUM && stat != RJ_MEAN && stat != RJ_VAR && stat != RJ_STD &&
            stat != RJ_L1 && stat != RJ_L2 && stat != RJ_SUM_SQUARE)
            return false;
    }
    return true;
}

/* A third are whole. The others span one axis and some more, and may lack the first axes. */
static rj_list draw_shape(generator *random, const rj_list *data_shape) {
    if (one_in(random, 3))
        return *data_shape;
    const int64_t spanned = random_below(random, data_shape->count);
    const bool drops_ones = one_in(random, 2);
    rj_list shape = RJ_EMPTY;
    for (int axis = 0; axis < data_shape->count; axis++) {
        const bool spans = axis == spanned || one_in(random, 3);
        if (spans || shape.count > 0 || !drops_ones)
            shape.at[shape.count++] = spans ? data_shape->at[axis] : 1;
    }
    return shape;
}

/* An operand is dense, with its axes in the data's order, as an array computed from them is. */
static bool follow_order(const rj_tensor *data, rj_tensor *operand, problem *why) {
    const rj_list strides = strides_of(data);
    const int rank = operand->shape.count;
    const int64_t *faced = strides.at + strides.count - rank;
    rj_list order = {.set = true, .count = rank};
    bool is_c_order = true;
    for (int axis = 0; axis < rank; axis++) {
        int place = axis;
        for (; place > 0 && llabs(faced[order.at[place - 1]]) < llabs(faced[axis]); place--)
            order.at[place] = order.at[place - 1];
        order.at[place] = axis;
        is_c_order &= place == axis;
    }
    return is_c_order || slice_strides(&operand->shape, &order, NULL, &operand->strides, why);
}

static bool add_operand(generator *random, request *asked, rj_tensor_role role, rj_dtype dtype,
                        problem *why) {
    rj_tensor *operand = &asked->inputs[asked->input_count++];
    *operand =
        RJ_TENSOR(.dtype = dtype, .shape = draw_shape(random, &asked->input.shape), .role = role);
    return follow_order(&asked->input, operand, why);
}

static rj_dtype draw_weights_dtype(generator *random, rj_dtype data) {
    const rj_dtype choices[] = {data, data, data, RJ_F32, RJ_F32, RJ_F64};
    return PICK(random, choices);
}

/* A bias is laid out as the weights are, if there are any. */
static bool draw_weights_and_bias(generator *random, request *asked, problem *why) {
    const rj_kind kind = asked->op.kind;
    const rj_dtype dtype = draw_weights_dtype(random, asked->input.dtype);
    const bool has_weights = (kind == RJ_LAYER_NORM || kind == RJ_RMS_NORM) && !one_in(random, 3);
    TRY(!has_weights || add_operand(random, asked, RJ_WEIGHTS, dtype, why));
    if (kind != RJ_LAYER_NORM || one_in(random, 3))
        return true;
    if (!has_weights)
        return add_operand(random, asked, RJ_BIAS, dtype, why);
    rj_tensor *bias = &asked->inputs[asked->input_count++];
    *bias = asked->inputs[request_operand(asked, RJ_WEIGHTS)];
    bias->role = RJ_BIAS;
    return true;
}

bool draw_normalisation(generator *random, request *asked, problem *why) {
    static const rj_kind kinds[] = {RJ_LAYER_NORM, RJ_LAYER_NORM, RJ_RMS_NORM,
                                    RJ_NORMALIZE,  RJ_SOFTMAX,    RJ_LOG_SOFTMAX};
    const rj_op reduction = asked->op;
    rj_op *op = &asked->op;
    *op = RJ_OP(.kind = PICK(random, kinds), .axes = reduction.axes);
    if (request_is_softmax(asked)) {
        op->scale = one_in(random, 4) ? (rj_real)RJ_REAL(0.125) : op->scale;
    } else {
        op->skip_nan = reduction.skip_nan;
        op->with_stats = one_in(random, 4);
    }
    if (op->kind == RJ_NORMALIZE && one_in(random, 4))
        op->p = (rj_real)RJ_REAL(1);
    asked->input_count = request_operand(asked, RJ_MASK) + 1;
    TRY(draw_weights_and_bias(random, asked, why) && request_infer(asked, why));

    rj_tensor result = request_output(asked, 0);
    TRY(follow_order(&asked->input, &result, why));
    asked->out_strides = result.strides;
    if (!asked->input.strides.set && one_in(random, 3))
        request_set_in_place(asked, &(problem){""});
    return true;
}

bool draw_operands(generator *random, request *asked, problem *why) {
    rj_stats *stats = &asked->op.stats;
    if (asked->op.kind != RJ_REDUCE)
        return true;
    if (one_in(random, MASK_ODDS))
        TRY(add_operand(random, asked, RJ_MASK, RJ_BOOL, why));
    if (takes_weights(stats) && one_in(random, WEIGHTS_ODDS)) {
        TRY(add_operand(random, asked, RJ_WEIGHTS, draw_weights_dtype(random, asked->input.dtype),
                        why));
        if (request_has(asked, RJ_MEAN) && one_in(random, 3))
            stats->at[stats->count++] = RJ_WEIGHT_SUM;
    }
    return request_infer(asked, why);
}
