/* Makes a request from an op and its inputs, and says what its outputs are. */
#include "shape/base/dtype.h"
#include "shape/base/error.h"
#include "shape/base/list.h"
#include "shape/infer/kind.h"
#include "shape/infer/second_input.h"
#include "shape/op/check.h"

static rj_status open_request(rj_edition edition, const rj_op *op, const rj_tensor *inputs,
                              size_t input_count, rj_request *request) {
    RJ_TRY(rj_check_op(op));
    RJ_TRY(rj_check_attributes(op));
    const rj_kind_row *kind = &rj_kind_rows[op->kind];
    if (input_count != 1 && input_count != 2)
        return rj_fail(RJ_ERROR_ARGUMENT, "input_count is %zu, but %s takes 1 or 2 inputs",
                       input_count, kind->name);
    request->op = op;
    request->dialect = rj_dialect_rules(edition, op->dialect);
    request->input = &inputs[0];
    request->list = (const rj_list *)((const char *)op + kind->list_offset);
    RJ_TRY(rj_check_input(&inputs[0], &request->in_elements));
    return input_count == 2 ? rj_request_read_second_input(request, &inputs[1]) : RJ_OK;
}

static int64_t repeated_extent(rj_axis axis) {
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
            count = INT64_MAX; /* of multiples on unknown extents, which nothing bounds yet */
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

/* `count` is RJ_UNKNOWN for that of the input's own slices. */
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
    return rj_count_elements("the output's shape", &request->shape, request->out_bytes,
                             &request->outputs);
}

rj_status rj_request_make_for_count(rj_edition edition, const rj_op *op, const rj_tensor *inputs,
                                    size_t input_count, int64_t count, rj_request *request) {
    if (!op || !inputs)
        return rj_fail(RJ_ERROR_ARGUMENT, "%s is NULL", op ? "inputs" : "op");
    const rj_status status = fill_request(edition, op, inputs, input_count, count, request);
    if (status == RJ_OK || op->size != sizeof *op || !rj_dialect_name(op->dialect))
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

rj_status rj_request_describe(const rj_request *request, rj_inference *inference) {
    if (!inference)
        return rj_fail(RJ_ERROR_ARGUMENT, "inference is NULL");
    RJ_TRY(rj_check_size("inference", inference->size, sizeof *inference));
    const rj_recipe *recipe = &request->recipe;
    *inference =
        RJ_SIZED(rj_inference, .output_count = recipe->output_count,
                 .shape = rj_list_of(request->shape.at, (size_t)request->shape.count),
                 .deferred = request->in_elements == RJ_UNKNOWN, .format = request->input->format);
    for (int i = 0; i < inference->output_count; i++)
        inference->dtypes[i] = (rj_dtype)recipe->out_dtypes[i];
    if (recipe->work == RJ_WORK_COPY) {
        inference->dtypes[0] = request->input->dtype;
        inference->identity = copy_changes_nothing(request);
    }
    return RJ_OK;
}

rj_status rj_infer(const rj_op *op, const rj_tensor *inputs, size_t input_count,
                   rj_inference *inference) {
    rj_request request;
    RJ_TRY(rj_request_make(RJ_EDITION_LATEST, op, inputs, input_count, &request));
    return rj_request_describe(&request, inference);
}
