/* The steps of inference in their order, and rj_infer. */
#include "shape/infer/infer.h"

#include "shape/base/dtype.h"
#include "shape/base/list.h"
#include "shape/base/sized.h"
#include "shape/infer/attribute_check.h"
#include "shape/infer/inputs.h"
#include "shape/infer/kind.h"
#include "shape/infer/recipe_write.h"
#include "shape/op/check.h"

static rj_status open_request(rj_edition edition, const rj_op *op, const rj_tensor *inputs,
                              size_t input_count, rj_request *request) {
    RJ_TRY(rj_check_op(op));
    RJ_TRY(rj_check_attributes(op));
    request->op = op;
    request->dialect = rj_dialect_rules(edition, op->dialect);
    request->list = rj_attribute_in(rj_kind_rows[op->kind].list, op);
    return rj_request_take_inputs(request, inputs, input_count);
}

static int64_t repeated_extent(rj_axis axis) {
    if (axis.repeats == RJ_UNKNOWN) /* only an extent of 1 is broadcast */
        return RJ_UNKNOWN;
    if (axis.kept == RJ_UNKNOWN)
        return axis.repeats == 0 ? 0 : RJ_UNKNOWN;
    return axis.kept * axis.repeats;
}

static void shape_outputs(rj_request *request, rj_work work) {
    int out_rank = 0;
    int64_t count = 1;
    for (int a = 0; a < request->rank; a++) {
        rj_axis axis = request->axes[a];
        if (work == RJ_WORK_COPY)
            axis.kept = repeated_extent(axis);
        else if (axis.repeats != RJ_UNKNOWN && __builtin_mul_overflow(count, axis.repeats, &count))
            count = INT64_MAX; /* only multiples of unknown extents get this far unchecked */
        if (!(request->dropped >> a & 1))
            request->shape.at[out_rank++] = axis.kept;
    }
    request->shape.set = true;
    request->shape.count = out_rank;
    request->count = count;
}

static int widest_output(const rj_recipe *recipe) {
    int bytes = 0;
    for (int i = 0; i < recipe->output_count; i++)
        if (rj_dtypes[recipe->out_dtypes[i]].bytes > bytes)
            bytes = rj_dtypes[recipe->out_dtypes[i]].bytes;
    return bytes;
}

/* If `count` is RJ_UNKNOWN, the input's shape gives the elements of a slice. */
static rj_status fill_request(rj_edition edition, const rj_op *op, const rj_tensor *inputs,
                              size_t input_count, int64_t count, rj_request *request) {
    RJ_TRY(open_request(edition, op, inputs, input_count, request));
    const rj_kind_row *kind = &rj_kind_rows[op->kind];
    RJ_TRY(kind->find_axes(request));
    shape_outputs(request, kind->work);
    if (count != RJ_UNKNOWN)
        request->count = count;
    RJ_TRY(rj_request_write_recipe(request));
    request->out_bytes = widest_output(&request->recipe);
    if (kind->work == RJ_WORK_NORMALIZE)
        RJ_TRY(rj_count_elements("the result's shape", &request->input->shape,
                                 rj_dtypes[request->recipe.out_dtypes[0]].bytes, &(int64_t){0}));
    return rj_count_elements("the output's shape", &request->shape, request->out_bytes,
                             &request->outputs);
}

rj_status rj_request_make_for_count(rj_edition edition, const rj_op *op, const rj_tensor *inputs,
                                    size_t input_count, int64_t count, rj_request *request) {
    const rj_status status = fill_request(edition, op, inputs, input_count, count, request);
    if (status == RJ_OK || !rj_dialect_name(op->dialect))
        return status;
    return rj_fail(status, "%s (%s dialect)", rj_last_error(), rj_dialect_name(op->dialect));
}

rj_status rj_request_make(rj_edition edition, const rj_op *op, const rj_tensor *inputs,
                          size_t input_count, rj_request *request) {
    return rj_request_make_for_count(edition, op, inputs, input_count, RJ_UNKNOWN, request);
}

static bool copy_changes_nothing(const rj_request *request) {
    const rj_list *from = &request->input->shape;
    bool same = request->shape.count == from->count;
    for (int a = 0; same && a < from->count; a++)
        same = request->shape.at[a] == from->at[a] &&
               (from->at[a] != RJ_UNKNOWN || request->axes[a].repeats == 1);
    return same;
}

rj_list rj_request_reduced_axes(const rj_request *request) {
    rj_list axes = {.set = rj_has_slices(request->op)};
    for (int a = 0; axes.set && a < request->rank; a++)
        if (request->reduced >> a & 1)
            axes.at[axes.count++] = a;
    return axes;
}

void rj_request_describe(const rj_request *request, rj_inference *inference) {
    const rj_recipe *recipe = &request->recipe;
    const rj_list *shape = rj_result_shape(request);
    *inference = RJ_SIZED(
        rj_inference, .output_count = recipe->output_count,
        .shape = rj_list_of(shape->at, (size_t)shape->count),
        .deferred = request->in_elements == RJ_UNKNOWN || request->outputs == RJ_UNKNOWN,
        .format = request->input->format, .reduced_axes = rj_request_reduced_axes(request));
    for (int i = 0; i < inference->output_count; i++)
        inference->dtypes[i] = (rj_dtype)recipe->out_dtypes[i];
    if (rj_gives_stats(recipe))
        inference->stats_shape = rj_list_of(request->shape.at, (size_t)request->shape.count);
    if (recipe->work == RJ_WORK_COPY) {
        inference->dtypes[0] = request->input->dtype;
        inference->identity = copy_changes_nothing(request);
    }
}

rj_status rj_infer(const rj_op *op, const rj_tensor *inputs, size_t input_count,
                   rj_inference *inference) {
    RJ_TAKE_IN(op);
    RJ_TAKE_INPUTS_IN(inputs, input_count);
    rj_request request;
    RJ_TRY(rj_request_make(RJ_EDITION_LATEST, op, inputs, input_count, &request));
    rj_inference found;
    rj_request_describe(&request, &found);
    RJ_GIVE_OUT(&found, inference);
    return RJ_OK;
}
