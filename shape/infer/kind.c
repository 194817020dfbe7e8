/* The table of kinds, and how tile, broadcast and their gradients split each axis into kept
 * elements and repeats. */
#include "shape/infer/kind.h"

#include "shape/base/error.h"
#include "shape/base/list.h"
#include "shape/infer/axes.h"

#include <inttypes.h>

/* The list's entry for `axis`, once ones in front have brought it to `rank` entries. */
static int64_t padded(const rj_list *list, int rank, int axis) {
    const int at = axis - (rank - list->count);
    return at < 0 ? 1 : list->at[at];
}

/* Tile */

/* An empty axis gets 1 repeat, whatever its multiple. No size bounds that multiple, so it could
 * make the product of all repeats overflow. */
static rj_axis tiled_axis(int64_t kept, int64_t multiple) {
    return (rj_axis){kept, kept == 0 ? 1 : multiple};
}

static int64_t multiple_of(const rj_request *request, int axis) {
    const rj_list *multiples = request->list;
    if (request->dialect->few_multiples == RJ_PAD_BEHIND)
        return axis < multiples->count ? multiples->at[axis] : 1;
    return padded(multiples, request->rank, axis);
}

static rj_status check_multiples(const rj_request *request, const rj_list *shape) {
    const rj_dialect_row *dialect = request->dialect;
    const rj_list *multiples = request->list;
    if (!multiples->set)
        return rj_fail(RJ_ERROR_ARGUMENT, "%s needs multiples, in the op or as a second input",
                       rj_kind_rows[request->op->kind].name);
    if (dialect->lacks_tile)
        return rj_fail(RJ_ERROR_ARGUMENT, "multiples are %s, but the framework has no tile",
                       rj_list_show(multiples).text);
    if ((multiples->count < shape->count && dialect->few_multiples == RJ_PAD_NEVER) ||
        (multiples->count > shape->count && !dialect->tile_adds_axes))
        return rj_fail(RJ_ERROR_ARGUMENT, "multiples %s are too %s for shape %s, of rank %d",
                       rj_list_show(multiples).text,
                       multiples->count < shape->count ? "few" : "many", rj_list_show(shape).text,
                       shape->count);
    for (int i = 0; dialect->refuses_zero_multiple && i < multiples->count; i++)
        if (multiples->at[i] == 0)
            return rj_fail(RJ_ERROR_ARGUMENT, "multiples[%d] is 0, but must be positive", i);
    return RJ_OK;
}

static rj_status tile(rj_request *request, const rj_list *small) {
    RJ_TRY(check_multiples(request, small));
    const rj_list *multiples = request->list;
    const int rank = small->count > multiples->count ? small->count : multiples->count;
    request->rank = rank;
    for (int a = 0; a < rank; a++) {
        const rj_axis axis = tiled_axis(padded(small, rank, a), multiple_of(request, a));
        int64_t extent;
        if (axis.kept != RJ_UNKNOWN && __builtin_mul_overflow(axis.kept, axis.repeats, &extent))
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

/* The gradient of tile, where the op states the shape that was tiled. */
static rj_status untile_to_shape(rj_request *request) {
    const rj_op *op = request->op;
    const rj_list *large = &request->input->shape;
    RJ_TRY(tile(request, &op->shape));
    bool matches = request->rank == large->count;
    for (int a = 0; matches && a < large->count; a++)
        matches = large->at[a] == RJ_UNKNOWN ||
                  request->axes[a].kept * request->axes[a].repeats == large->at[a];
    if (!matches)
        return rj_fail(RJ_ERROR_ARGUMENT,
                       "shape %s tiled by multiples %s does not give the input's shape %s",
                       rj_list_show(&op->shape).text, rj_list_show(request->list).text,
                       rj_list_show(large).text);
    request->dropped = rj_first_axes(large->count - op->shape.count);
    return RJ_OK;
}

/* The same where it does not, so each extent is the input's divided by its multiple. */
static rj_status untile_by_division(rj_request *request) {
    const rj_list *multiples = request->list;
    const rj_list *large = &request->input->shape;
    if (multiples->count > large->count)
        return rj_fail(RJ_ERROR_ARGUMENT, "multiples %s outnumber the axes of the input's shape %s",
                       rj_list_show(multiples).text, rj_list_show(large).text);
    RJ_TRY(check_multiples(request, large));
    request->rank = large->count;
    request->dropped = 0;
    for (int a = 0; a < large->count; a++) {
        const int64_t multiple = multiple_of(request, a);
        const bool known = large->at[a] != RJ_UNKNOWN;
        if (multiple == 0)
            return rj_fail(
                RJ_ERROR_ARGUMENT,
                "multiples %s hold a 0, which hides the result's extent: set the op's shape",
                rj_list_show(multiples).text);
        if (known && large->at[a] % multiple != 0)
            return rj_fail(RJ_ERROR_ARGUMENT,
                           "multiples %s do not divide the input's shape %s on axis %d",
                           rj_list_show(multiples).text, rj_list_show(large).text, a);
        request->axes[a] = tiled_axis(known ? large->at[a] / multiple : RJ_UNKNOWN, multiple);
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
        const int64_t given = padded(small, large->count, a);
        const int64_t kept = given == RJ_UNKNOWN ? large->at[a] : given;
        fits = kept == 1 || kept == large->at[a] || large->at[a] == RJ_UNKNOWN;
        request->axes[a] = (rj_axis){kept, kept == 1 ? large->at[a] : 1};
    }
    if (!fits)
        return rj_fail(RJ_ERROR_ARGUMENT, "%s: shape %s does not broadcast to shape %s",
                       rj_kind_rows[request->op->kind].name, rj_list_show(small).text,
                       rj_list_show(large).text);
    return RJ_OK;
}

static rj_status check_has_shape(const rj_request *request) {
    if (!request->list->set)
        return rj_fail(RJ_ERROR_ARGUMENT, "%s needs shape, in the op or as a second input",
                       rj_kind_rows[request->op->kind].name);
    return RJ_OK;
}

/* The shape that was asked for, with the input's extents where the dialect lets it borrow them. */
static rj_status find_target(const rj_request *request, rj_list *target) {
    const rj_dialect_row *dialect = request->dialect;
    const rj_list *asked = request->list;
    const rj_list *input = &request->input->shape;
    const bool stretches = dialect->broadcasts_both_ways;
    const int rank = stretches && input->count > asked->count ? input->count : asked->count;
    target->set = true;
    target->count = rank;
    for (int a = 0; a < rank; a++) {
        const int64_t extent = padded(asked, rank, a);
        const bool keeps = extent == -1 && dialect->minus_one_keeps_extent;
        if (keeps && a < rank - input->count)
            return rj_fail(RJ_ERROR_ARGUMENT,
                           "shape %s has -1 on axis %d, which the input's shape %s lacks",
                           rj_list_show(asked).text, a, rj_list_show(input).text);
        if (extent < 0 && !keeps && (extent != RJ_UNKNOWN || asked == &request->constant))
            return rj_fail(RJ_ERROR_ARGUMENT, "%s[%d] is %" PRId64 ", but cannot be negative",
                           asked == &request->constant ? "shape" : "op.shape",
                           a - (rank - asked->count), extent);
        target->at[a] = keeps || (stretches && extent == 1) ? padded(input, rank, a) : extent;
    }
    return RJ_OK;
}

static rj_status broadcast_axes(rj_request *request) {
    rj_list target;
    RJ_TRY(check_has_shape(request));
    RJ_TRY(find_target(request, &target));
    request->dropped = 0;
    return broadcast(request, &request->input->shape, &target);
}

static rj_status broadcast_gradient_axes(rj_request *request) {
    const rj_list *small = request->list;
    RJ_TRY(check_has_shape(request));
    RJ_TRY(broadcast(request, small, &request->input->shape));
    request->dropped = rj_first_axes(request->rank - small->count);
    return RJ_OK;
}

const rj_kind_row rj_kind_rows[RJ_KIND_END] = {
    [RJ_REDUCE] = {"a reduction", RJ_WORK_REDUCE, RJ_ATTRIBUTE_AXES, rj_find_reduced_axes},
    [RJ_TILE] = {"tile", RJ_WORK_COPY, RJ_ATTRIBUTE_MULTIPLES, tile_axes},
    [RJ_BROADCAST] = {"broadcast", RJ_WORK_COPY, RJ_ATTRIBUTE_SHAPE, broadcast_axes},
    [RJ_TILE_GRADIENT] = {"the gradient of tile", RJ_WORK_REDUCE, RJ_ATTRIBUTE_MULTIPLES,
                          tile_gradient_axes},
    [RJ_BROADCAST_GRADIENT] = {"the gradient of broadcast", RJ_WORK_REDUCE, RJ_ATTRIBUTE_SHAPE,
                               broadcast_gradient_axes},
    [RJ_LAYER_NORM] = {"layer_norm", RJ_WORK_NORMALIZE, RJ_ATTRIBUTE_AXES, rj_find_reduced_axes},
    [RJ_RMS_NORM] = {"rms_norm", RJ_WORK_NORMALIZE, RJ_ATTRIBUTE_AXES, rj_find_reduced_axes},
    [RJ_NORMALIZE] = {"normalize", RJ_WORK_NORMALIZE, RJ_ATTRIBUTE_AXES, rj_find_reduced_axes},
    [RJ_SOFTMAX] = {"softmax", RJ_WORK_NORMALIZE, RJ_ATTRIBUTE_AXES, rj_find_reduced_axes},
    [RJ_LOG_SOFTMAX] = {"log_softmax", RJ_WORK_NORMALIZE, RJ_ATTRIBUTE_AXES, rj_find_reduced_axes},
    [RJ_MEDIAN] = {"median", RJ_WORK_SELECT, RJ_ATTRIBUTE_AXES, rj_find_reduced_axes},
    [RJ_QUANTILE] = {"quantile", RJ_WORK_SELECT, RJ_ATTRIBUTE_AXES, rj_find_reduced_axes},
};
