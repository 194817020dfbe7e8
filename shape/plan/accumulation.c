/* Checks each batch and merge against an accumulation, works out where its indices begin, and
 * makes the plans of the accumulator's kernels. */
#include "shape/plan/accumulation.h"

#include "shape/base/arith.h"
#include "shape/base/error.h"
#include "shape/base/list.h"
#include "shape/infer/infer.h"
#include "shape/infer/inputs.h"
#include "shape/infer/kind.h"
#include "shape/op/check.h"
#include "shape/plan/exact.h"

#include <inttypes.h>
#include <string.h>

/* The whole array, and scalars in the place of its weights and its mask. */
typedef struct {
    rj_tensor inputs[3];
    rj_request request;
} whole_request;

static rj_status request_of(const rj_accumulation *accumulation, const rj_tensor *array,
                            int64_t count, whole_request *whole) {
    size_t inputs = 0;
    whole->inputs[inputs++] = *array;
    if (accumulation->recipe.weight_dtype)
        whole->inputs[inputs++] =
            RJ_TENSOR(.dtype = accumulation->recipe.weight_dtype, .role = RJ_WEIGHTS);
    if (accumulation->recipe.is_masked)
        whole->inputs[inputs++] = RJ_TENSOR(.dtype = RJ_BOOL, .role = RJ_MASK);
    return rj_request_make_for_count(accumulation->edition, &accumulation->op, whole->inputs,
                                     inputs, count, &whole->request);
}

/* Fails if slices of `count` elements have no result, or none that its type holds. */
static rj_status request_for_count(const rj_accumulation *accumulation, int64_t count,
                                   whole_request *whole) {
    return request_of(accumulation, &accumulation->seen.array, count, whole);
}

static rj_recipe without_storage(rj_recipe recipe) {
    memset(recipe.storage, 0, sizeof recipe.storage);
    return recipe;
}

/* Plans */

static void plan_elementwise(const rj_accumulation *accumulation, rj_role role, rj_plan *plan) {
    *plan = (rj_plan){.recipe = accumulation->recipe,
                      .outputs = accumulation->outputs,
                      .loop_count = accumulation->outputs > 1,
                      .loops = {{.extent = accumulation->outputs, .out = 1}}};
    plan->recipe.role = (uint8_t)role;
}

void rj_accumulation_plan_merge(const rj_accumulation *accumulation, rj_plan *plan) {
    plan_elementwise(accumulation, RJ_ROLE_MERGE, plan);
}

rj_status rj_accumulation_plan_read(const rj_accumulation *accumulation, rj_plan *plan) {
    plan_elementwise(accumulation, RJ_ROLE_FINISH, plan);
    if (accumulation->seen.count > 0)
        return RJ_OK;
    whole_request whole;
    const rj_status status = request_for_count(accumulation, 0, &whole);
    if (status != RJ_OK)
        return rj_fail(status, "the accumulator has seen no element, and %s", rj_last_error());
    plan->recipe = without_storage(whole.request.recipe);
    plan->recipe.weight_dtype = RJ_DTYPE_UNSET; /* there are none to read, and none would matter */
    return RJ_OK;
}

/* The request */

static rj_status check_kept_extents_are_known(const rj_request *request) {
    const rj_list *shape = &request->input->shape;
    for (int a = 0; a < shape->count; a++)
        if (shape->at[a] == RJ_UNKNOWN && !(request->reduced >> a & 1))
            return rj_fail(RJ_ERROR_ARGUMENT,
                           "shape %s has an unknown extent on axis %d, which is not reduced",
                           rj_list_show(shape).text, a);
    return RJ_OK;
}

static void lay_out(rj_accumulation *accumulation) {
    rj_plan plan;
    rj_accumulation_plan_merge(accumulation, &plan);
    rj_state_layout_make(&plan, &accumulation->layout);
}

rj_status rj_accumulation_make_under(rj_edition edition, const rj_op *op, const rj_tensor *inputs,
                                     size_t input_count, rj_accumulation *accumulation) {
    RJ_TRY(rj_check_edition(edition));
    /* Release 1.0 could save a state whose whole shape has indices too large for out_dtype. The
     * indices that it had reached do fit. So that such a state still loads, its shape is not
     * checked against the type here; its progress is checked later. */
    const int64_t count = edition == RJ_EDITION_1_0 ? 1 : RJ_UNKNOWN;
    rj_request request;
    RJ_TRY(rj_request_make_for_count(edition, op, inputs, input_count, count, &request));
    if (rj_is_selection(op))
        return rj_fail(
            RJ_ERROR_ARGUMENT,
            "an accumulator cannot give a %s, which needs all of a slice at once: no small state sums up a batch for it",
            rj_kind_rows[op->kind].name);
    if (op->kind != RJ_REDUCE)
        return rj_fail(RJ_ERROR_ARGUMENT, "an accumulator takes a reduction, but the op is %s",
                       rj_kind_rows[op->kind].name);
    if (request.outputs > RJ_MAX_ELEMENTS)
        return rj_fail(RJ_ERROR_LIMIT, "the output's shape %s has over %" PRId64 " elements",
                       rj_list_show(&request.shape).text, RJ_MAX_ELEMENTS);
    RJ_TRY(check_kept_extents_are_known(&request));
    *accumulation =
        (rj_accumulation){.edition = edition,
                          .op = *op,
                          .recipe = without_storage(request.recipe),
                          .axes = rj_request_reduced_axes(&request),
                          .out_shape = request.shape,
                          .outputs = request.outputs,
                          .seen.array = RJ_TENSOR(.dtype = inputs->dtype, .shape = inputs->shape,
                                                  .format = inputs->format)};
    accumulation->seen.array.shape.set = true;
    accumulation->op.label[RJ_LABEL_SIZE - 1] = '\0'; /* saving needs the label to end */
    if (request.list == &request.constant) {
        accumulation->op.axes = request.constant;
        accumulation->op.context_axes = (rj_list){0};
    }
    accumulation->recipe.zero_without_freedom = request.dialect->zero_without_freedom;
    lay_out(accumulation);
    return RJ_OK;
}

rj_status rj_accumulation_mask(rj_accumulation *accumulation) {
    accumulation->recipe.is_masked = true;
    lay_out(accumulation);
    whole_request unused;
    return request_for_count(accumulation, 1, &unused);
}

rj_status rj_accumulation_infer(const rj_accumulation *accumulation, rj_inference *inference) {
    whole_request whole;
    RJ_TRY(request_for_count(accumulation, 1, &whole));
    rj_request_describe(&whole.request, inference);
    inference->deferred = false;
    return RJ_OK;
}

/* Progress */

/* Flat indices need every reduced extent but the first. Over axes of extents (?, 5), the element
 * (i, j) has index 5 * i + j, however many rows are still to come. */
static bool indices_need(const rj_accumulation *accumulation, int axis) {
    for (int i = 1; i < accumulation->axes.count; i++)
        if (accumulation->axes.at[i] == axis)
            return rj_wants_index(&accumulation->recipe);
    return false;
}

/* How far the flat index moves with a step along reduced axis number `i`; 0 if none is wanted. */
static int64_t index_stride(const rj_accumulation *accumulation, const rj_progress *progress,
                            int i) {
    int64_t stride = rj_wants_index(&accumulation->recipe);
    for (int later = i + 1; stride && later < accumulation->axes.count; later++)
        stride *= progress->array.shape.at[accumulation->axes.at[later]];
    return stride;
}

/* To settle an extent is to learn one that was unknown. It must then pass the checks that it would
 * have met if it had been stated from the start. */
static rj_status check_settled(const rj_accumulation *accumulation, const rj_tensor *array) {
    if (rj_lists_equal(&array->shape, &accumulation->seen.array.shape))
        return RJ_OK;
    whole_request unused;
    const rj_status status = request_of(accumulation, array, RJ_UNKNOWN, &unused);
    if (status != RJ_OK)
        return rj_fail(status, "the whole array would have shape %s, and then %s",
                       rj_list_show(&array->shape).text, rj_last_error());
    return RJ_OK;
}

rj_status rj_accumulation_check_progress(const rj_accumulation *accumulation,
                                         const rj_progress *progress) {
    const rj_list *shape = &progress->array.shape;
    for (int a = 0; a < shape->count; a++)
        if (shape->at[a] == RJ_UNKNOWN && indices_need(accumulation, a))
            return rj_fail(
                RJ_ERROR_ARGUMENT,
                "shape %s has an unknown extent on axis %d, which flat indices need once "
                "a batch states its offset",
                rj_list_show(shape).text, a);
    RJ_TRY(check_settled(accumulation, &progress->array));
    const int64_t extent =
        accumulation->axes.count ? shape->at[accumulation->axes.at[0]] : RJ_UNKNOWN;
    if (extent != RJ_UNKNOWN && progress->position > extent)
        return rj_fail(RJ_ERROR_ARGUMENT,
                       "the batches would reach %" PRId64 " along axis %" PRId64
                       ", beyond shape %s",
                       progress->position, accumulation->axes.at[0], rj_list_show(shape).text);
    int64_t reach;
    if (__builtin_mul_overflow(progress->position, index_stride(accumulation, progress, 0), &reach))
        reach = INT64_MAX;
    reach = rj_max(reach, progress->count);
    if (rj_max(reach, progress->position) > RJ_MAX_ELEMENTS)
        return rj_fail(RJ_ERROR_LIMIT,
                       "a slice would reach %" PRId64 " elements, beyond the limit of %" PRId64,
                       rj_max(reach, progress->position), RJ_MAX_ELEMENTS);
    if (!accumulation->op.out_dtype && !accumulation->op.index_dtype)
        return RJ_OK; /* indices and counts are i64, and so they fit */
    whole_request unused;
    return request_for_count(accumulation, reach, &unused);
}

/* Batches */

static rj_status check_batch(const rj_accumulation *accumulation, const rj_tensor *batch) {
    const rj_tensor *array = &accumulation->seen.array;
    int64_t elements;
    const rj_status status = rj_check_input(batch, &elements);
    if (status != RJ_OK)
        return rj_fail(status, "the batch: %s", rj_last_error());
    if (batch->dtype != array->dtype)
        return rj_fail(RJ_ERROR_TYPE, "the batch has type %s, but the accumulator takes %s",
                       rj_dtype_name(batch->dtype), rj_dtype_name(array->dtype));
    bool fits = batch->shape.count == array->shape.count && elements != RJ_UNKNOWN;
    for (int a = 0, i = 0; fits && a < array->shape.count; a++)
        if (i < accumulation->axes.count && accumulation->axes.at[i] == a)
            i++;
        else
            fits = batch->shape.at[a] == array->shape.at[a];
    if (!fits)
        return rj_fail(RJ_ERROR_ARGUMENT,
                       "the batch has shape %s, but the accumulator takes parts of shape %s, cut "
                       "along axes %s",
                       rj_list_show(&batch->shape).text, rj_list_show(&array->shape).text,
                       rj_list_show(&accumulation->axes).text);
    return RJ_OK;
}

static rj_status check_sides(const rj_accumulation *accumulation, const rj_tensor *batch,
                             size_t input_count) {
    if (rj_input_with_role(batch, input_count, RJ_BY_POSITION))
        return rj_fail(RJ_ERROR_ARGUMENT,
                       "input_count is %zu, but only masks and weights may follow a batch",
                       input_count);
    const rj_tensor *weights = rj_input_with_role(batch, input_count, RJ_WEIGHTS);
    const rj_dtype wanted = accumulation->recipe.weight_dtype;
    if (!weights != !wanted)
        return rj_fail(RJ_ERROR_ARGUMENT, "the batch has %sweights, but the accumulator began %s",
                       weights ? "" : "no ", weights ? "without any" : "with some");
    if (weights && weights->dtype != wanted && rj_dtype_name(weights->dtype))
        return rj_fail(RJ_ERROR_TYPE, "the batch's weights have type %s, but the accumulator's %s",
                       rj_dtype_name(weights->dtype), rj_dtype_name(wanted));
    return RJ_OK;
}

/* An empty batch gets no plan, so this is the only check of how its sides broadcast. */
static rj_status check_empty_batch(const rj_accumulation *accumulation, const rj_tensor *batch,
                                   size_t input_count) {
    rj_request unused;
    return rj_request_make_for_count(accumulation->edition, &accumulation->op, batch, input_count,
                                     1, &unused);
}

static rj_status check_offset(const rj_accumulation *accumulation, const rj_list *batch,
                              const rj_list *offset) {
    const rj_list *shape = &accumulation->seen.array.shape;
    RJ_TRY(rj_list_check_extents("offset", offset));
    if (offset->count != accumulation->axes.count)
        return rj_fail(RJ_ERROR_ARGUMENT, "offset is %s, but needs an entry for each of axes %s",
                       rj_list_show(offset).text, rj_list_show(&accumulation->axes).text);
    for (int i = 0; i < offset->count; i++) {
        const int64_t axis = accumulation->axes.at[i];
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

/* A batch without an offset spans every reduced axis but the first, so it settles those extents. */
static rj_status take_rows(const rj_accumulation *accumulation, const rj_list *batch,
                           rj_list *shape) {
    for (int i = 1; i < accumulation->axes.count; i++) {
        const int axis = (int)accumulation->axes.at[i];
        if (shape->at[axis] == RJ_UNKNOWN && indices_need(accumulation, axis))
            shape->at[axis] = batch->at[axis];
        if (shape->at[axis] != RJ_UNKNOWN && shape->at[axis] != batch->at[axis])
            return rj_fail(
                RJ_ERROR_ARGUMENT,
                "the batch has shape %s and no offset, so it must span axis %d of shape %s",
                rj_list_show(batch).text, axis, rj_list_show(shape).text);
    }
    return RJ_OK;
}

rj_status rj_accumulation_take_batch(const rj_accumulation *accumulation, const rj_tensor *batch,
                                     size_t input_count, const rj_list *offset, rj_advance *advance,
                                     rj_plan *plan) {
    const rj_list *axes = &accumulation->axes;
    const bool is_placed = offset && (offset->set || offset->count);
    RJ_TRY(check_batch(accumulation, batch));
    RJ_TRY(check_sides(accumulation, batch, input_count));
    if (is_placed)
        RJ_TRY(check_offset(accumulation, &batch->shape, offset));
    *advance = (rj_advance){.next = accumulation->seen};
    int64_t count = 1;
    for (int i = 0; i < axes->count; i++)
        count *= batch->shape.at[axes->at[i]];
    if (count == 0)
        return check_empty_batch(accumulation, batch, input_count);

    rj_progress *next = &advance->next;
    const rj_list following = RJ_DIMS(next->position);
    const rj_list *start = is_placed && axes->count ? offset : &following;
    const int64_t rows = axes->count ? batch->shape.at[axes->at[0]] : 1;
    if (!is_placed)
        RJ_TRY(take_rows(accumulation, &batch->shape, &next->array.shape));
    if (count > RJ_MAX_ELEMENTS)
        return rj_fail(RJ_ERROR_LIMIT, "the batch's shape %s has over %" PRId64 " elements",
                       rj_list_show(&batch->shape).text, RJ_MAX_ELEMENTS);
    next->count += count;
    next->position = rj_max(next->position, start->at[0] + rows);
    next->is_placed |= is_placed;
    RJ_TRY(rj_accumulation_check_progress(accumulation, next));

    int64_t index_strides[RJ_MAX_RANK] = {0};
    for (int i = 0; i < axes->count; i++)
        index_strides[axes->at[i]] = index_stride(accumulation, next, i);
    for (int i = 0; i < start->count; i++)
        advance->index_offset += start->at[i] * index_stride(accumulation, next, i);
    RJ_TRY(rj_plan_make_part(accumulation->edition, &accumulation->op, batch, input_count,
                             index_strides, plan));
    rj_recipe recipe = accumulation->recipe;
    memcpy(recipe.storage, plan->recipe.storage, sizeof recipe.storage);
    plan->recipe = recipe;
    plan->recipe.role = RJ_ROLE_BATCH;
    return RJ_OK;
}

/* Merges */

/* An accumulation that has seen nothing takes the extents that the other's first batch settled. */
static rj_list settled_shape(const rj_accumulation *accumulation, const rj_accumulation *other) {
    rj_list shape = accumulation->seen.array.shape;
    for (int a = 0; a < shape.count && a < other->seen.array.shape.count; a++)
        if (shape.at[a] == RJ_UNKNOWN && indices_need(accumulation, a))
            shape.at[a] = other->seen.array.shape.at[a];
    return shape;
}

static const char *weights_of(const rj_accumulation *accumulation) {
    const rj_dtype dtype = accumulation->recipe.weight_dtype;
    return dtype ? rj_dtype_name(dtype) : "no";
}

static rj_status compare_requests(const rj_accumulation *accumulation,
                                  const rj_accumulation *other) {
    const rj_list ours = settled_shape(accumulation, other);
    const rj_list theirs = settled_shape(other, accumulation);
    if (other->recipe.dtype != accumulation->recipe.dtype)
        return rj_fail(RJ_ERROR_TYPE, "the other accumulator takes %s, but this one %s",
                       rj_dtype_name(other->recipe.dtype),
                       rj_dtype_name(accumulation->recipe.dtype));
    if (other->recipe.weight_dtype != accumulation->recipe.weight_dtype)
        return rj_fail(RJ_ERROR_TYPE,
                       "the other accumulator has %s weights, but this one %s weights",
                       weights_of(other), weights_of(accumulation));
    if (!rj_lists_equal(&ours, &theirs) || !rj_lists_equal(&accumulation->axes, &other->axes))
        return rj_fail(RJ_ERROR_ARGUMENT,
                       "the other accumulator reduces axes %s of shape %s, but this one axes %s of "
                       "shape %s",
                       rj_list_show(&other->axes).text, rj_list_show(&theirs).text,
                       rj_list_show(&accumulation->axes).text, rj_list_show(&ours).text);
    if (memcmp((const unsigned char *)&accumulation->recipe, (const unsigned char *)&other->recipe,
               sizeof accumulation->recipe) == 0 &&
        rj_lists_equal(&accumulation->out_shape, &other->out_shape) &&
        strcmp(accumulation->op.time_type, other->op.time_type) == 0)
        return RJ_OK;
    char text[RJ_OP_TEXT_SIZE]; /* for both ops in turn, since a thread's stack may be small */
    RJ_TRY(rj_op_format(&other->op, text, sizeof text));
    rj_fail(RJ_ERROR_ARGUMENT, "the other accumulator computes %s", text);
    RJ_TRY(rj_op_format(&accumulation->op, text, sizeof text));
    return rj_fail(RJ_ERROR_ARGUMENT, "%s, but this one %s", rj_last_error(), text);
}

static rj_status check_same_request(const rj_accumulation *accumulation,
                                    const rj_accumulation *other) {
    const rj_status status = compare_requests(accumulation, other);
    if (status == RJ_OK || accumulation->edition == other->edition ||
        !rj_op_equal(&accumulation->op, &other->op))
        return status;
    return rj_fail(status,
                   "%s; the other follows the %s dialect as redjit %s had it, and this one as %s "
                   "had it, since a saved state keeps the rules that it began with",
                   rj_last_error(), rj_dialect_name(accumulation->op.dialect),
                   rj_edition_name(other->edition), rj_edition_name(accumulation->edition));
}

rj_status rj_accumulation_take_accumulation(const rj_accumulation *accumulation,
                                            const rj_accumulation *other, rj_advance *advance) {
    RJ_TRY(check_same_request(accumulation, other));
    *advance = (rj_advance){.next = accumulation->seen};
    if (other->seen.count == 0)
        return RJ_OK;
    rj_progress *next = &advance->next;
    next->array.shape = other->seen.array.shape;
    next->is_placed |= other->seen.is_placed;
    const int64_t start = next->is_placed ? 0 : next->position;
    next->count += other->seen.count;
    next->position = rj_max(next->position, start + other->seen.position);
    RJ_TRY(rj_accumulation_check_progress(accumulation, next));
    advance->index_offset = start * index_stride(accumulation, next, 0);
    return RJ_OK;
}
