/* Splits each number of a request into its known part and its unknowns. The known parts make an
 * ordinary request, with 1 in the place of every unknown. */
#include "shape/plan/flexible.h"

#include "shape/base/arith.h"
#include "shape/base/error.h"
#include "shape/base/list.h"
#include "shape/base/sized.h"
#include "shape/infer/infer.h"
#include "shape/infer/recipe_write.h"
#include "shape/infer/select_recipe.h"
#include "shape/op/check.h"
#include "shape/plan/exact.h"
#include "shape/plan/nest.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

/* Scheduling multiplies the known elements and strides by typical values of the unknowns. */
static const int64_t max_known_elements = INT64_C(1) << 36;
static const int64_t max_known_span = INT64_C(1) << 47;

static int64_t known_part(int64_t number) {
    return number == RJ_UNKNOWN ? 1 : number;
}

static void drop_unknowns(rj_list *list) {
    for (int i = 0; i < list->count && i < RJ_MAX_RANK; i++)
        list->at[i] = known_part(list->at[i]);
}

/* A call states the shape of the large array, but for a tile that of its input. */
static rj_status declare_shape(const rj_request *request, rj_flexible *flexible) {
    const bool tiles = request->op->kind == RJ_TILE;
    const int first = tiles ? request->rank - request->input->shape.count : 0;
    flexible->rank = (uint8_t)(request->rank - first);
    flexible->is_of_output = request->op->kind == RJ_BROADCAST;
    for (int a = first; a < request->rank; a++) {
        const rj_axis axis = {request->axes[a].kept, tiles ? 1 : request->axes[a].repeats};
        const bool is_known = axis.kept != RJ_UNKNOWN && axis.repeats != RJ_UNKNOWN;
        if (!is_known && axis.kept != 1 && axis.repeats != 1)
            return rj_fail(RJ_ERROR_ARGUMENT,
                           "shape %s has an unknown extent on axis %d, but the gradient of tile "
                           "needs the extents that it divides",
                           rj_list_show(&request->input->shape).text, a);
        flexible->shape[a - first] = is_known ? axis.kept * axis.repeats : RJ_UNKNOWN;
    }
    return RJ_OK;
}

/* Lists the strides of each input that has some, and says where those of each side begin. */
static rj_status declare_strides(const rj_tensor *inputs, size_t input_count, rj_flexible *flexible,
                                 int *firsts) {
    for (size_t i = 0; i < input_count; i++) {
        const rj_list *strides = &inputs[i].strides;
        if (i > 0 && inputs[i].role == RJ_BY_POSITION)
            continue;
        if (flexible->stride_count + strides->count > RJ_MAX_CALL_STRIDES)
            return rj_fail(RJ_ERROR_LIMIT,
                           "a flexible kernel's inputs have up to %d strides in all",
                           RJ_MAX_CALL_STRIDES);
        if (i > 0)
            firsts[inputs[i].role - RJ_MASK] = flexible->stride_count;
        memcpy(flexible->strides + flexible->stride_count, strides->at,
               (size_t)strides->count * sizeof *strides->at);
        flexible->stride_count += (uint8_t)strides->count;
    }
    return RJ_OK;
}

/* A side's unknown extent is the data's. Takes a request whose own unknowns have been taken. */
static rj_status take_side_unknowns(const rj_request *request, const rj_flexible *flexible,
                                    rj_operand side, int first_stride, rj_axis_unknowns *unknowns) {
    rj_tensor known = *request->sides[side];
    rj_unknowns dense = 0;
    for (int own = known.shape.count - 1, a = request->rank - 1; own >= 0; own--, a--) {
        const rj_unknowns of_extent = unknowns[a].kept | unknowns[a].repeats;
        if (known.shape.at[own] == 1)
            continue;
        if (of_extent && known.shape.at[own] != RJ_UNKNOWN)
            return rj_fail(RJ_ERROR_ARGUMENT,
                           "the data's extent on axis %d is unknown, so in shape %s of the %s it "
                           "must be unknown too, or 1",
                           a, rj_list_show(&request->sides[side]->shape).text,
                           rj_operand_name(side));
        known.shape.at[own] = request->input->shape.at[a];
        if (!known.strides.set)
            unknowns[a].sides[side] = dense;
        else if (flexible->strides[first_stride + own] == RJ_UNKNOWN)
            unknowns[a].sides[side] = rj_unknown_stride(first_stride + own);
        dense |= of_extent;
    }
    int64_t elements;
    return rj_check_input(&known, &elements);
}

/* A dense stride holds the unknowns of all later extents. Leaves the request with known parts, and
 * `input` with the extents that the request has settled. */
static void take_unknowns(rj_request *request, const rj_flexible *flexible, rj_tensor *input,
                          rj_axis_unknowns *unknowns) {
    const bool copies = request->recipe.work == RJ_WORK_COPY;
    rj_unknowns of_input = 0;
    rj_unknowns of_output = 0;
    for (int a = request->rank - 1; a >= 0; a--) {
        rj_axis *axis = &request->axes[a];
        const int stated = a - (request->rank - flexible->rank);
        const int in_axis = a - (request->rank - input->shape.count);
        const rj_unknowns own = stated >= 0 ? rj_unknown_extent(stated) : 0;
        rj_axis_unknowns *times = &unknowns[a];
        *times = (rj_axis_unknowns){.kept = axis->kept == RJ_UNKNOWN ? own : 0,
                                    .repeats = axis->repeats == RJ_UNKNOWN ? own : 0,
                                    .in = of_input,
                                    .out = of_output,
                                    .result = of_input};
        *axis = (rj_axis){known_part(axis->kept), known_part(axis->repeats)};
        if (input->strides.set)
            times->in = in_axis >= 0 && flexible->strides[in_axis] == RJ_UNKNOWN
                            ? rj_unknown_stride(in_axis)
                            : 0;
        if (in_axis >= 0)
            input->shape.at[in_axis] = axis->kept * (copies ? 1 : axis->repeats);
        of_input |= times->kept | (copies ? 0 : times->repeats);
        of_output |= times->kept | (copies ? times->repeats : 0);
    }
    for (int a = 0, out_axis = 0; a < request->rank; a++)
        if (!(request->dropped >> a & 1))
            request->shape.at[out_axis++] =
                request->axes[a].kept * (copies ? request->axes[a].repeats : 1);
}

static rj_status check_size(const rj_request *request) {
    int64_t elements = 1;
    int loops = 0;
    for (int a = 0; a < request->rank; a++) {
        const rj_axis axis = request->axes[a];
        loops += (axis.kept != 1) + (axis.repeats != 1);
        if (__builtin_mul_overflow(elements, rj_max(known_part(axis.kept), 1), &elements) ||
            __builtin_mul_overflow(elements, rj_max(known_part(axis.repeats), 1), &elements))
            elements = INT64_MAX;
    }
    if (request->rank > RJ_MAX_FLEXIBLE_RANK || loops > RJ_MAX_FLEXIBLE_LOOPS)
        return rj_fail(RJ_ERROR_LIMIT,
                       "the request has %d axes, but a flexible kernel takes up to %d; an axis "
                       "that is tiled counts twice",
                       (int)rj_max(request->rank, loops), RJ_MAX_FLEXIBLE_RANK);
    if (elements > max_known_elements)
        return rj_fail(RJ_ERROR_LIMIT,
                       "the known extents of the request for shape %s make over %" PRId64
                       " elements, a flexible kernel's limit; leave more of them unknown",
                       rj_list_show(&request->input->shape).text, max_known_elements);
    return RJ_OK;
}

/* The input's own check took each unknown extent as 1, and so passed any stride along it. */
static rj_status check_known_span(const rj_plan *plan, rj_operand operand) {
    double span = 0;
    for (int i = 0; i < plan->loop_count; i++)
        span +=
            (double)plan->loops[i].extent * fabs((double)rj_stride_of(&plan->loops[i], operand));
    if (span * rj_stride_bytes(&plan->recipe, operand) <= (double)max_known_span)
        return RJ_OK;
    return rj_fail(RJ_ERROR_LIMIT,
                   "the known strides of the %s span over %" PRId64
                   " bytes, a flexible kernel's limit; leave the large ones unknown",
                   rj_operand_name(operand), max_known_span);
}

/* Inference took an unknown slice to have one element. The recipe must suit any number. */
static void suit_any_count(rj_request *request, rj_flexible *flexible) {
    rj_recipe *recipe = &request->recipe;
    for (int i = 0; recipe->work == RJ_WORK_REDUCE && i < recipe->output_count; i++) {
        const rj_stat_row *stat = &rj_stat_rows[recipe->stats[i]];
        flexible->refuses_empty |= !rj_has_empty_value(request, stat);
        recipe->zero_without_freedom |=
            stat->uses_correction && request->dialect->zero_without_freedom;
    }
    flexible->refuses_empty |= rj_selects(recipe) && !rj_has_void_value(recipe);
}

rj_status rj_flexible_plan_make(const rj_op *op, const rj_tensor *inputs, size_t input_count,
                                const rj_list *out_strides, rj_plan *plan) {
    rj_tensor known[RJ_MAX_INPUTS];
    memcpy(known, inputs, input_count * sizeof *inputs);
    for (size_t i = 0; i < input_count; i++)
        if (i == 0 || known[i].role != RJ_BY_POSITION)
            drop_unknowns(&known[i].strides);
    rj_request request;
    RJ_TRY(rj_request_make(RJ_EDITION_LATEST, op, known, input_count, &request));
    RJ_TRY(check_size(&request));
    if (out_strides && out_strides->set && rj_result_elements(&request) == RJ_UNKNOWN)
        return rj_fail(RJ_ERROR_ARGUMENT,
                       "out_strides are set, but an output of shape %s, with an unknown extent, "
                       "is always dense in C order",
                       rj_list_show(rj_result_shape(&request)).text);

    memset(plan, 0, sizeof *plan);
    rj_flexible *flexible = &plan->flexible;
    RJ_TRY(declare_shape(&request, flexible));
    int first_strides[RJ_SIDE_END] = {0};
    RJ_TRY(declare_strides(inputs, input_count, flexible, first_strides));
    suit_any_count(&request, flexible);

    rj_axis_unknowns unknowns[RJ_MAX_FLEXIBLE_RANK];
    take_unknowns(&request, flexible, known, unknowns);
    RJ_TRY(rj_check_input(known, &request.in_elements));
    RJ_EACH_SIDE(side, &request.recipe)
        RJ_TRY(take_side_unknowns(&request, flexible, side, first_strides[side], unknowns));
    RJ_TRY(rj_count_elements("the output's shape", &request.shape, request.out_bytes,
                             &request.outputs));
    RJ_TRY(rj_check_out_strides(&request, out_strides));
    rj_make_nest(&request, out_strides, NULL, unknowns, plan);
    RJ_EACH_OPERAND(operand, &plan->recipe)
        RJ_TRY(check_known_span(plan, operand));
    return RJ_OK;
}
