#include "shape/stream.h"

#include "shape/arith.h"
#include "shape/check.h"
#include "shape/error.h"
#include "shape/kind.h"
#include "shape/list.h"

#include <inttypes.h>
#include <string.h>

static bool same_lists(const rj_list *a, const rj_list *b) {
    return a->count == b->count && memcmp(a->at, b->at, (size_t)a->count * sizeof a->at[0]) == 0;
}

/* Fails if slices of `count` elements have no result, or none that its type holds. */
static rj_status request_for_count(const rj_stream *stream, int64_t count, rj_request *request) {
    return rj_request_make_for_count(stream->edition, &stream->op, &stream->seen.array, 1, count,
                                     request);
}

/* Plans */

static void plan_elementwise(const rj_stream *stream, rj_role role, rj_plan *plan) {
    *plan = (rj_plan){.recipe = stream->recipe,
                      .outputs = stream->outputs,
                      .loop_count = stream->outputs > 1,
                      .loops = {{.extent = stream->outputs, .out = 1}}};
    plan->recipe.role = (uint8_t)role;
}

void rj_stream_plan_merge(const rj_stream *stream, rj_plan *plan) {
    plan_elementwise(stream, RJ_ROLE_MERGE, plan);
}

rj_status rj_stream_plan_read(const rj_stream *stream, rj_plan *plan) {
    plan_elementwise(stream, RJ_ROLE_FINISH, plan);
    if (stream->seen.count > 0)
        return RJ_OK;
    rj_request request;
    const rj_status status = request_for_count(stream, 0, &request);
    if (status != RJ_OK)
        return rj_fail(status, "the accumulator has seen no element, and %s", rj_last_error());
    plan->recipe = request.recipe;
    return RJ_OK;
}

/* The request */

/* An extent of 1 looks the same kept or reduced; an unknown one does not. */
static rj_status find_reduced_axes(rj_stream *stream) {
    rj_tensor vague = stream->seen.array;
    for (int a = 0; a < vague.shape.count; a++)
        vague.shape.at[a] = RJ_UNKNOWN;
    rj_request request;
    RJ_TRY(rj_request_make(stream->edition, &stream->op, &vague, 1, &request));
    const rj_list *shape = &stream->seen.array.shape;
    for (int a = 0; a < shape->count; a++)
        if (request.axes[a].repeats == RJ_UNKNOWN)
            stream->axes.at[stream->axes.count++] = a;
        else if (shape->at[a] == RJ_UNKNOWN)
            return rj_fail(RJ_ERROR_ARGUMENT,
                           "shape %s has an unknown extent on axis %d, which is not reduced",
                           rj_list_show(shape).text, a);
    return RJ_OK;
}

rj_status rj_stream_make_under(rj_edition edition, const rj_op *op, const rj_tensor *inputs,
                               size_t input_count, rj_stream *stream) {
    RJ_TRY(rj_check_edition(edition));
    /* 1.0 let a batch settle a shape whose indices out_dtype cannot all hold, and saved that. Those
     * that it had reached do fit, so its states are held only to how far they have come. */
    const int64_t count = edition == RJ_EDITION_1_0 ? 1 : RJ_UNKNOWN;
    rj_request request;
    RJ_TRY(rj_request_make_for_count(edition, op, inputs, input_count, count, &request));
    if (op->kind != RJ_REDUCE)
        return rj_fail(RJ_ERROR_ARGUMENT, "an accumulator takes a reduction, but the op is %s",
                       rj_kind_rows[op->kind].name);
    if (request.outputs > RJ_MAX_ELEMENTS)
        return rj_fail(RJ_ERROR_LIMIT, "the output's shape %s has over %" PRId64 " elements",
                       rj_list_show(&request.shape).text, RJ_MAX_ELEMENTS);
    *stream = (rj_stream){.edition = edition,
                          .op = *op,
                          .recipe = request.recipe,
                          .axes = RJ_EMPTY,
                          .out_shape = request.shape,
                          .outputs = request.outputs,
                          .seen.array = RJ_TENSOR(.dtype = inputs->dtype, .shape = inputs->shape,
                                                  .format = inputs->format)};
    stream->seen.array.shape.set = true;
    stream->op.label[RJ_LABEL_SIZE - 1] = '\0'; /* one with no end could not be saved */
    if (input_count == 2) {
        stream->op.axes = request.constant;
        stream->op.context_axes = (rj_list){0};
    }
    stream->recipe.zero_without_spread = request.dialect->zero_without_spread;
    RJ_TRY(find_reduced_axes(stream));

    rj_plan plan;
    rj_stream_plan_merge(stream, &plan);
    rj_state_layout_make(&plan, &stream->layout);
    return RJ_OK;
}

rj_status rj_stream_infer(const rj_stream *stream, rj_inference *inference) {
    rj_request request;
    RJ_TRY(request_for_count(stream, 1, &request));
    RJ_TRY(rj_request_describe(&request, inference));
    inference->deferred = false;
    return RJ_OK;
}

/* Progress */

/* Flat indices need every reduced extent but the first. */
static bool indices_need(const rj_stream *stream, int axis) {
    for (int i = 1; i < stream->axes.count; i++)
        if (stream->axes.at[i] == axis)
            return rj_wants_index(&stream->recipe);
    return false;
}

/* How far the flat index moves with a step along reduced axis number `i`; 0 if none is wanted. */
static int64_t index_stride(const rj_stream *stream, const rj_progress *progress, int i) {
    int64_t stride = rj_wants_index(&stream->recipe);
    for (int later = i + 1; stride && later < stream->axes.count; later++)
        stride *= progress->array.shape.at[stream->axes.at[later]];
    return stride;
}

/* Extents that a batch or a merge settles must pass as if they had been stated from the start. */
static rj_status check_settled(const rj_stream *stream, const rj_tensor *array) {
    if (same_lists(&array->shape, &stream->seen.array.shape))
        return RJ_OK;
    rj_request request;
    const rj_status status = rj_request_make(stream->edition, &stream->op, array, 1, &request);
    if (status != RJ_OK)
        return rj_fail(status, "the whole array would have shape %s, and then %s",
                       rj_list_show(&array->shape).text, rj_last_error());
    return RJ_OK;
}

rj_status rj_stream_check_progress(const rj_stream *stream, const rj_progress *progress) {
    const rj_list *shape = &progress->array.shape;
    for (int a = 0; a < shape->count; a++)
        if (shape->at[a] == RJ_UNKNOWN && indices_need(stream, a))
            return rj_fail(
                RJ_ERROR_ARGUMENT,
                "shape %s has an unknown extent on axis %d, which flat indices need once "
                "a batch states its offset",
                rj_list_show(shape).text, a);
    RJ_TRY(check_settled(stream, &progress->array));
    const int64_t extent = stream->axes.count ? shape->at[stream->axes.at[0]] : RJ_UNKNOWN;
    if (extent != RJ_UNKNOWN && progress->position > extent)
        return rj_fail(RJ_ERROR_ARGUMENT,
                       "the batches would reach %" PRId64 " along axis %" PRId64
                       ", beyond shape %s",
                       progress->position, stream->axes.at[0], rj_list_show(shape).text);
    int64_t reach;
    if (__builtin_mul_overflow(progress->position, index_stride(stream, progress, 0), &reach))
        reach = INT64_MAX;
    reach = rj_max(reach, progress->count);
    if (rj_max(reach, progress->position) > RJ_MAX_ELEMENTS)
        return rj_fail(RJ_ERROR_LIMIT,
                       "a slice would reach %" PRId64 " elements, beyond the limit of %" PRId64,
                       rj_max(reach, progress->position), RJ_MAX_ELEMENTS);
    rj_request unused;
    return stream->op.out_dtype ? request_for_count(stream, reach, &unused) : RJ_OK;
}

/* Batches */

static rj_status check_batch(const rj_stream *stream, const rj_tensor *batch) {
    const rj_tensor *array = &stream->seen.array;
    int64_t elements;
    const rj_status status = rj_check_input(batch, &elements);
    if (status != RJ_OK)
        return rj_fail(status, "the batch: %s", rj_last_error());
    if (batch->dtype != array->dtype)
        return rj_fail(RJ_ERROR_TYPE, "the batch has type %s, but the accumulator takes %s",
                       rj_dtype_name(batch->dtype), rj_dtype_name(array->dtype));
    bool fits = batch->shape.count == array->shape.count && elements != RJ_UNKNOWN;
    for (int a = 0, i = 0; fits && a < array->shape.count; a++)
        if (i < stream->axes.count && stream->axes.at[i] == a)
            i++;
        else
            fits = batch->shape.at[a] == array->shape.at[a];
    if (!fits)
        return rj_fail(RJ_ERROR_ARGUMENT,
                       "the batch has shape %s, but the accumulator takes parts of shape %s, cut "
                       "along axes %s",
                       rj_list_show(&batch->shape).text, rj_list_show(&array->shape).text,
                       rj_list_show(&stream->axes).text);
    return RJ_OK;
}

static rj_status check_offset(const rj_stream *stream, const rj_list *batch,
                              const rj_list *offset) {
    const rj_list *shape = &stream->seen.array.shape;
    RJ_TRY(rj_list_check_extents("offset", offset));
    if (offset->count != stream->axes.count)
        return rj_fail(RJ_ERROR_ARGUMENT, "offset is %s, but needs an entry for each of axes %s",
                       rj_list_show(offset).text, rj_list_show(&stream->axes).text);
    for (int i = 0; i < offset->count; i++) {
        const int64_t axis = stream->axes.at[i];
        const int64_t extent = shape->at[axis] == RJ_UNKNOWN ? RJ_MAX_ELEMENTS : shape->at[axis];
        if (offset->at[i] > extent - batch->at[axis])
            return rj_fail(RJ_ERROR_ARGUMENT,
                           "a batch of shape %s at offset %s ends beyond %" PRId64
                           " on axis %" PRId64 " of shape %s",
                           rj_list_show(batch).text, rj_list_show(offset).text, extent, axis,
                           rj_list_show(shape).text);
    }
    return RJ_OK;
}

/* Without an offset a batch is whole rows, and so shows their extents. */
static rj_status take_rows(const rj_stream *stream, const rj_list *batch, rj_list *shape) {
    for (int i = 1; i < stream->axes.count; i++) {
        const int axis = (int)stream->axes.at[i];
        if (shape->at[axis] == RJ_UNKNOWN && indices_need(stream, axis))
            shape->at[axis] = batch->at[axis];
        if (shape->at[axis] != RJ_UNKNOWN && shape->at[axis] != batch->at[axis])
            return rj_fail(
                RJ_ERROR_ARGUMENT,
                "the batch has shape %s and no offset, so it must span axis %d of shape %s",
                rj_list_show(batch).text, axis, rj_list_show(shape).text);
    }
    return RJ_OK;
}

rj_status rj_stream_take_batch(const rj_stream *stream, const rj_tensor *batch,
                               const rj_list *offset, rj_advance *advance, rj_plan *plan) {
    const rj_list *axes = &stream->axes;
    const bool is_placed = offset && (offset->set || offset->count);
    RJ_TRY(check_batch(stream, batch));
    if (is_placed)
        RJ_TRY(check_offset(stream, &batch->shape, offset));
    *advance = (rj_advance){.next = stream->seen};
    int64_t count = 1;
    for (int i = 0; i < axes->count; i++)
        count *= batch->shape.at[axes->at[i]];
    if (count == 0)
        return RJ_OK;

    rj_progress *next = &advance->next;
    const rj_list following = RJ_DIMS(next->position);
    const rj_list *start = is_placed && axes->count ? offset : &following;
    const int64_t rows = axes->count ? batch->shape.at[axes->at[0]] : 1;
    if (!is_placed)
        RJ_TRY(take_rows(stream, &batch->shape, &next->array.shape));
    if (count > RJ_MAX_ELEMENTS)
        return rj_fail(RJ_ERROR_LIMIT, "the batch's shape %s has over %" PRId64 " elements",
                       rj_list_show(&batch->shape).text, RJ_MAX_ELEMENTS);
    next->count += count;
    next->position = rj_max(next->position, start->at[0] + rows);
    next->is_placed |= is_placed;
    RJ_TRY(rj_stream_check_progress(stream, next));

    int64_t index_strides[RJ_MAX_RANK] = {0};
    for (int i = 0; i < axes->count; i++)
        index_strides[axes->at[i]] = index_stride(stream, next, i);
    for (int i = 0; i < start->count; i++)
        advance->index_offset += start->at[i] * index_stride(stream, next, i);
    RJ_TRY(rj_plan_make_part(stream->edition, &stream->op, batch, index_strides, plan));
    plan->recipe = stream->recipe;
    plan->recipe.role = RJ_ROLE_BATCH;
    return RJ_OK;
}

/* Merges */

/* A stream that has seen nothing takes the extents that the other's first batch settled. */
static rj_list settled_shape(const rj_stream *stream, const rj_stream *other) {
    rj_list shape = stream->seen.array.shape;
    for (int a = 0; a < shape.count && a < other->seen.array.shape.count; a++)
        if (shape.at[a] == RJ_UNKNOWN && indices_need(stream, a))
            shape.at[a] = other->seen.array.shape.at[a];
    return shape;
}

static rj_status compare_requests(const rj_stream *stream, const rj_stream *other) {
    const rj_list ours = settled_shape(stream, other);
    const rj_list theirs = settled_shape(other, stream);
    if (other->recipe.dtype != stream->recipe.dtype)
        return rj_fail(RJ_ERROR_TYPE, "the other accumulator takes %s, but this one %s",
                       rj_dtype_name(other->recipe.dtype), rj_dtype_name(stream->recipe.dtype));
    if (!same_lists(&ours, &theirs) || !same_lists(&stream->axes, &other->axes))
        return rj_fail(RJ_ERROR_ARGUMENT,
                       "the other accumulator reduces axes %s of shape %s, but this one axes %s of "
                       "shape %s",
                       rj_list_show(&other->axes).text, rj_list_show(&theirs).text,
                       rj_list_show(&stream->axes).text, rj_list_show(&ours).text);
    if (memcmp((const unsigned char *)&stream->recipe, (const unsigned char *)&other->recipe,
               sizeof stream->recipe) == 0 &&
        same_lists(&stream->out_shape, &other->out_shape))
        return RJ_OK;
    char text[RJ_OP_TEXT_SIZE]; /* for both ops in turn, since a thread's stack may be small */
    RJ_TRY(rj_op_format(&other->op, text, sizeof text));
    rj_fail(RJ_ERROR_ARGUMENT, "the other accumulator computes %s", text);
    RJ_TRY(rj_op_format(&stream->op, text, sizeof text));
    return rj_fail(RJ_ERROR_ARGUMENT, "%s, but this one %s", rj_last_error(), text);
}

static rj_status check_same_request(const rj_stream *stream, const rj_stream *other) {
    const rj_status status = compare_requests(stream, other);
    if (status == RJ_OK || stream->edition == other->edition ||
        !rj_op_equal(&stream->op, &other->op))
        return status;
    return rj_fail(status,
                   "%s; the other follows the %s dialect as redjit %s had it, and this one as %s "
                   "had it, since a saved state keeps the rules that it began with",
                   rj_last_error(), rj_dialect_name(stream->op.dialect),
                   rj_edition_name(other->edition), rj_edition_name(stream->edition));
}

rj_status rj_stream_take_stream(const rj_stream *stream, const rj_stream *other,
                                rj_advance *advance) {
    RJ_TRY(check_same_request(stream, other));
    *advance = (rj_advance){.next = stream->seen};
    if (other->seen.count == 0)
        return RJ_OK;
    rj_progress *next = &advance->next;
    next->array.shape = other->seen.array.shape;
    next->is_placed |= other->seen.is_placed;
    const int64_t start = next->is_placed ? 0 : next->position;
    next->count += other->seen.count;
    next->position = rj_max(next->position, start + other->seen.position);
    RJ_TRY(rj_stream_check_progress(stream, next));
    advance->index_offset = start * index_stride(stream, next, 0);
    return RJ_OK;
}
