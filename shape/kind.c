#include "shape/kind.h"

#include "shape/error.h"
#include "shape/list.h"

#include <inttypes.h>

static uint64_t first_axes(int count) {
    return count == RJ_MAX_RANK ? UINT64_MAX : (UINT64_C(1) << count) - 1;
}

/* The list's entry for `axis`, once ones in front have brought it to `rank` entries. */
static int64_t padded(const rj_list *list, int rank, int axis) {
    const int at = axis - (rank - list->count);
    return at < 0 ? 1 : list->at[at];
}

/* Reductions */

static rj_status mark_axes(const rj_request *request, const rj_list *axes, uint64_t *marked) {
    const rj_dialect_row *dialect = request->dialect;
    const int rank = request->rank;
    const int lowest = dialect->wraps_negative_axes ? -rank : 0;
    *marked = 0;
    for (int i = 0; i < axes->count; i++) {
        const int64_t given = axes->at[i];
        if (given < lowest || given >= rank)
            return rj_fail(RJ_ERROR_AXIS,
                           "axis %" PRId64 " is out of range for an input of rank %d (%s dialect)",
                           given, rank, dialect->name);
        const int axis = (int)(given < 0 ? given + rank : given);
        if ((*marked >> axis & 1) && !dialect->merges_repeated_axes)
            return rj_fail(RJ_ERROR_ARGUMENT, "axis %d is repeated in axes %s (%s dialect)", axis,
                           rj_list_show(axes).text, dialect->name);
        *marked |= UINT64_C(1) << axis;
    }
    return RJ_OK;
}

static rj_status reduce_axes(rj_request *request) {
    const rj_op *op = request->op;
    const rj_list *shape = &request->input->shape;
    request->rank = shape->count;
    uint64_t reduced = first_axes(shape->count);
    if (op->axes.set)
        RJ_TRY(mark_axes(request, &op->axes, &reduced));
    for (int a = 0; a < shape->count; a++)
        request->axes[a] =
            (reduced >> a & 1) ? (rj_axis){1, shape->at[a]} : (rj_axis){shape->at[a], 1};
    const bool keepdims =
        op->keepdims == RJ_UNSET ? request->dialect->keepdims : op->keepdims == RJ_YES;
    request->dropped = keepdims ? 0 : reduced;
    return RJ_OK;
}

/* Tile */

/* Repeats of nothing count as one, so that their product cannot overflow. */
static rj_axis tiled_axis(int64_t kept, int64_t multiple) {
    return (rj_axis){kept, kept == 0 ? 1 : multiple};
}

static rj_status tile(rj_request *request, const rj_list *small) {
    const rj_list *multiples = &request->op->multiples;
    const int rank = small->count > multiples->count ? small->count : multiples->count;
    request->rank = rank;
    for (int a = 0; a < rank; a++) {
        const rj_axis axis = tiled_axis(padded(small, rank, a), padded(multiples, rank, a));
        int64_t extent;
        if (__builtin_mul_overflow(axis.kept, axis.repeats, &extent))
            return rj_fail(
                RJ_ERROR_LIMIT,
                "multiples %s are too large for shape %s: the extent of axis %d overflows",
                rj_list_show(multiples).text, rj_list_show(small).text, a);
        request->axes[a] = axis;
    }
    return RJ_OK;
}

static rj_status tile_axes(rj_request *request) {
    request->dropped = 0;
    return tile(request, &request->input->shape);
}

static rj_status untile_to_shape(rj_request *request) {
    const rj_op *op = request->op;
    const rj_list *large = &request->input->shape;
    RJ_TRY(tile(request, &op->shape));
    bool matches = request->rank == large->count;
    for (int a = 0; matches && a < large->count; a++)
        matches = request->axes[a].kept * request->axes[a].repeats == large->at[a];
    if (!matches)
        return rj_fail(RJ_ERROR_ARGUMENT,
                       "shape %s tiled by multiples %s does not give the input's shape %s",
                       rj_list_show(&op->shape).text, rj_list_show(&op->multiples).text,
                       rj_list_show(large).text);
    request->dropped = first_axes(large->count - op->shape.count);
    return RJ_OK;
}

static rj_status untile_by_division(rj_request *request) {
    const rj_list *multiples = &request->op->multiples;
    const rj_list *large = &request->input->shape;
    if (multiples->count > large->count)
        return rj_fail(RJ_ERROR_ARGUMENT, "multiples %s outnumber the axes of the input's shape %s",
                       rj_list_show(multiples).text, rj_list_show(large).text);
    request->rank = large->count;
    request->dropped = 0;
    for (int a = 0; a < large->count; a++) {
        const int64_t multiple = padded(multiples, large->count, a);
        if (multiple == 0)
            return rj_fail(
                RJ_ERROR_ARGUMENT,
                "multiples %s hold a 0, which hides the result's extent: set the op's shape",
                rj_list_show(multiples).text);
        if (large->at[a] % multiple != 0)
            return rj_fail(RJ_ERROR_ARGUMENT,
                           "multiples %s do not divide the input's shape %s on axis %d",
                           rj_list_show(multiples).text, rj_list_show(large).text, a);
        request->axes[a] = tiled_axis(large->at[a] / multiple, multiple);
    }
    return RJ_OK;
}

static rj_status tile_gradient_axes(rj_request *request) {
    return request->op->shape.set ? untile_to_shape(request) : untile_by_division(request);
}

/* Broadcast */

static rj_status broadcast(rj_request *request, const rj_list *small, const rj_list *large) {
    bool fits = small->count <= large->count;
    request->rank = large->count;
    for (int a = 0; fits && a < large->count; a++) {
        const int64_t kept = padded(small, large->count, a);
        fits = kept == 1 || kept == large->at[a];
        request->axes[a] = (rj_axis){kept, kept == 1 ? large->at[a] : 1};
    }
    if (!fits)
        return rj_fail(RJ_ERROR_ARGUMENT, "%s: shape %s does not broadcast to shape %s",
                       rj_kind_rows[request->op->kind].name, rj_list_show(small).text,
                       rj_list_show(large).text);
    return RJ_OK;
}

static rj_status broadcast_axes(rj_request *request) {
    request->dropped = 0;
    return broadcast(request, &request->input->shape, &request->op->shape);
}

static rj_status broadcast_gradient_axes(rj_request *request) {
    const rj_list *small = &request->op->shape;
    RJ_TRY(broadcast(request, small, &request->input->shape));
    request->dropped = first_axes(request->rank - small->count);
    return RJ_OK;
}

#define BIT RJ_ATTRIBUTE_BIT

const rj_kind_row rj_kind_rows[RJ_KIND_END] = {
    [RJ_REDUCE] = {"a reduction", RJ_WORK_REDUCE, BIT(STATS),
                   BIT(AXES) | BIT(KEEPDIMS) | BIT(CORRECTION) | BIT(SKIP_NAN) | BIT(LAST_INDEX) |
                       BIT(QUANTIZATION),
                   reduce_axes},
    [RJ_TILE] = {"tile", RJ_WORK_COPY, BIT(MULTIPLES), 0, tile_axes},
    [RJ_BROADCAST] = {"broadcast", RJ_WORK_COPY, BIT(SHAPE), 0, broadcast_axes},
    [RJ_TILE_GRADIENT] = {"the gradient of tile", RJ_WORK_REDUCE, BIT(MULTIPLES), BIT(SHAPE),
                          tile_gradient_axes},
    [RJ_BROADCAST_GRADIENT] = {"the gradient of broadcast", RJ_WORK_REDUCE, BIT(SHAPE), 0,
                               broadcast_gradient_axes},
};
