#include "shape/check.h"
#include "shape/dtype.h"
#include "shape/error.h"
#include "shape/kind.h"
#include "shape/list.h"

#include <string.h>

static rj_status open_request(const rj_op *op, const rj_tensor *inputs, size_t input_count,
                              rj_request *request) {
    RJ_TRY(rj_check_op(op));
    if (input_count != 1)
        return rj_fail(RJ_ERROR_ARGUMENT, "input_count is %zu, but %s takes 1 input", input_count,
                       rj_kind_rows[op->kind].name);
    return rj_check_input(&inputs[0], &request->in_elements);
}

static void shape_outputs(rj_request *request, rj_work work) {
    int out_rank = 0;
    int64_t count = 1;
    for (int a = 0; a < request->rank; a++) {
        rj_axis axis = request->axes[a];
        if (work == RJ_WORK_COPY)
            axis.kept *= axis.repeats;
        else
            count *= axis.repeats;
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

rj_status rj_request_make(const rj_op *op, const rj_tensor *inputs, size_t input_count,
                          rj_request *request) {
    if (!op || !inputs)
        return rj_fail(RJ_ERROR_ARGUMENT, "%s is NULL", op ? "inputs" : "op");
    RJ_TRY(open_request(op, inputs, input_count, request));
    request->op = op;
    request->dialect = rj_dialect_of(op);
    request->input = &inputs[0];

    const rj_kind_row *kind = &rj_kind_rows[op->kind];
    RJ_TRY(kind->find_axes(request));
    shape_outputs(request, kind->work);
    RJ_TRY(rj_request_write_recipe(request));
    request->out_bytes = widest_output(&request->recipe);
    return rj_count_elements("the output's shape", &request->shape, request->out_bytes,
                             &request->outputs);
}

rj_status rj_infer(const rj_op *op, const rj_tensor *inputs, size_t input_count,
                   rj_inference *inference) {
    if (!inference)
        return rj_fail(RJ_ERROR_ARGUMENT, "inference is NULL");
    RJ_TRY(rj_check_size("inference", inference->size, sizeof *inference));
    rj_request request = {0};
    RJ_TRY(rj_request_make(op, inputs, input_count, &request));

    const rj_list *shape = &request.shape;
    *inference =
        RJ_SIZED(rj_inference, .output_count = request.recipe.output_count, .shape = *shape);
    for (int i = 0; i < inference->output_count; i++)
        inference->dtypes[i] = (rj_dtype)request.recipe.out_dtypes[i];
    if (request.recipe.work == RJ_WORK_COPY) {
        const rj_tensor *input = request.input;
        inference->dtypes[0] = input->dtype;
        inference->identity =
            shape->count == input->shape.count &&
            memcmp(shape->at, input->shape.at, (size_t)shape->count * sizeof shape->at[0]) == 0;
    }
    return RJ_OK;
}
