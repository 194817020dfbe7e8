/* Turns a reduction's list of axes, in whatever form its dialect allows, into a set of axes. */
#include "shape/infer/axes.h"

#include "shape/base/error.h"
#include "shape/base/list.h"
#include "shape/op/attribute.h"
#include "shape/op/stat.h"

#include <inttypes.h>

static int stats_giving(const rj_op *op, rj_result_rule rule) {
    int count = 0;
    for (int i = 0; i < op->stats.count; i++)
        count += rj_stat_rows[op->stats.at[i]].result == rule;
    return count;
}

static const rj_list *chosen_list(const rj_request *request) {
    static const rj_list first_axis = RJ_AXES(0);
    const rj_op *op = request->op;
    static const rj_list last_axis = RJ_AXES(-1);
    if (rj_is_selection(op))
        return request->list;
    if (op->kind != RJ_REDUCE)
        return request->list->set ? request->list : &last_axis;
    if (request->list == &op->axes && op->axes.count == 0 && op->context_axes.set)
        return &op->context_axes;
    if (!request->list->set && request->dialect->indexes_first_axis && !op->reduce_to_end &&
        stats_giving(op, RJ_RESULT_INDEX) == op->stats.count)
        return &first_axis;
    return request->list;
}

static rj_status mark_listed(const rj_request *request, const rj_list *axes, uint64_t *marked) {
    const rj_dialect_row *dialect = request->dialect;
    const int rank = request->rank == 0 && dialect->scalar_has_axis ? 1 : request->rank;
    const int lowest = dialect->wraps_negative_axes ? -rank : 0;
    *marked = 0;
    for (int i = 0; i < axes->count; i++) {
        const int64_t given = axes->at[i];
        if (given < lowest || given >= rank)
            return rj_fail(RJ_ERROR_AXIS,
                           "axis %" PRId64 " is out of range for an input of rank %d", given,
                           request->rank);
        const int axis = (int)(given < 0 ? given + rank : given);
        if ((*marked >> axis & 1) && !dialect->merges_repeated_axes)
            return rj_fail(RJ_ERROR_ARGUMENT, "axis %d is repeated in axes %s", axis,
                           rj_list_show(axes).text);
        *marked |= UINT64_C(1) << axis;
    }
    return RJ_OK;
}

static rj_status mark_to_end(const rj_request *request, const rj_list *axes, uint64_t *marked) {
    if (axes->count != 1)
        return rj_fail(RJ_ERROR_ARGUMENT, "reduce_to_end needs exactly one axis, but axes is %s",
                       axes->set ? rj_list_show(axes).text : "unset");
    if (request->dialect->pools_to_end && axes->at[0] == request->rank) {
        *marked = 0;
        return RJ_OK;
    }
    RJ_TRY(mark_listed(request, axes, marked));
    *marked = ~(*marked - 1); /* the one bit, and all above it */
    return RJ_OK;
}

static rj_status mark_for_empty_list(const rj_request *request, uint64_t *marked) {
    const rj_op *op = request->op;
    const rj_empty_rule rule = request->dialect->empty_axes;
    const int truths =
        rule == RJ_EMPTY_IS_ALL_BUT_FOR_TRUTH ? stats_giving(op, RJ_RESULT_TRUTH) : 0;
    if (truths > 0 && truths < op->stats.count)
        return rj_fail(
            RJ_ERROR_ARGUMENT,
            "axes () means no axes for any and all, but every axis for the other statistics: list the axes");
    *marked = rule == RJ_EMPTY_IS_NONE || truths > 0 ? 0 : UINT64_MAX;
    return RJ_OK;
}

/* Sets a bit for each reduced axis. Bits beyond the rank may be set too. */
static rj_status mark(const rj_request *request, uint64_t *marked) {
    const rj_op *op = request->op;
    const rj_list *axes = chosen_list(request);
    const rj_tensor *weights = request->sides[RJ_OPERAND_WEIGHTS];
    if (op->reduce_to_end)
        return mark_to_end(request, axes, marked);
    if (!rj_summarizes(op) && !request->list->set && request->dialect->weights_give_axes &&
        weights && weights->shape.count > 0) {
        *marked = ~rj_first_axes(request->rank - weights->shape.count);
        return RJ_OK;
    }
    if (axes->count == 0 && op->noop_with_empty_axes) {
        *marked = 0;
        return RJ_OK;
    }
    if (!axes->set ||
        (request->dialect->has_all_axes_mark && axes->count == 1 && axes->at[0] == INT32_MAX)) {
        *marked = UINT64_MAX;
        return RJ_OK;
    }
    return axes->count == 0 ? mark_for_empty_list(request, marked)
                            : mark_listed(request, axes, marked);
}

static bool keeps_dims(const rj_request *request) {
    const rj_op *op = request->op;
    if (!rj_summarizes(op))
        return op->keepdims != RJ_NO;
    if (op->reduce_to_end && !request->dialect->pools_to_end)
        return false;
    return op->keepdims == RJ_UNSET ? request->dialect->keepdims : op->keepdims == RJ_YES;
}

rj_status rj_find_reduced_axes(rj_request *request) {
    const rj_list *shape = &request->input->shape;
    request->rank = shape->count;
    uint64_t reduced = 0;
    RJ_TRY(mark(request, &reduced));
    for (int a = 0; a < shape->count; a++)
        request->axes[a] =
            (reduced >> a & 1) ? (rj_axis){1, shape->at[a]} : (rj_axis){shape->at[a], 1};
    request->reduced = reduced & rj_first_axes(shape->count);
    request->dropped = keeps_dims(request) ? 0 : request->reduced;
    return RJ_OK;
}
