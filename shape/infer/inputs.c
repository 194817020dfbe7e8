/* Gives each input its place in the request, and says how it lies in memory. */
#include "shape/infer/inputs.h"

#include "shape/base/dtype.h"
#include "shape/base/error.h"
#include "shape/base/list.h"
#include "shape/infer/kind.h"
#include "shape/infer/second_input.h"
#include "shape/op/check.h"

static bool is_packed(const rj_tensor *tensor) {
    for (int a = 0; tensor->strides_in_bytes && a < tensor->strides.count; a++)
        if (tensor->shape.at[a] != 1 && tensor->strides.at[a] % rj_dtypes[tensor->dtype].bytes)
            return true;
    return false;
}

static rj_storage storage_of(const rj_tensor *tensor, int input) {
    return (rj_storage){(uint8_t)input, tensor->byte_swapped && rj_dtypes[tensor->dtype].bytes > 1,
                        is_packed(tensor)};
}

static rj_status take_data(rj_request *request, const rj_tensor *data) {
    if (data->role != RJ_BY_POSITION)
        return rj_fail(RJ_ERROR_ARGUMENT, "inputs[0] has role %d, but the data come first",
                       (int)data->role);
    RJ_TRY(rj_check_input(data, &request->in_elements));
    request->input = data;
    const rj_storage storage = request->storage[RJ_OPERAND_DATA] = storage_of(data, 0);
    const rj_kind_row *kind = &rj_kind_rows[request->op->kind];
    if (kind->work == RJ_WORK_COPY && (storage.is_swapped || storage.is_packed))
        return rj_fail(RJ_ERROR_ARGUMENT, "%s copies whole elements as they are, but %s",
                       kind->name,
                       storage.is_swapped ? "the input is byte_swapped"
                                          : "the input's strides in bytes are no whole elements");
    return RJ_OK;
}

static bool broadcasts(const rj_list *from, const rj_list *to) {
    bool fits = from->count <= to->count;
    for (int back = 1; fits && back <= from->count; back++) {
        const int64_t own = from->at[from->count - back];
        const int64_t wanted = to->at[to->count - back];
        fits = own == 1 || own == wanted || own == RJ_UNKNOWN || wanted == RJ_UNKNOWN;
    }
    return fits;
}

static bool takes_side(const rj_op *op, rj_operand side) {
    const rj_norm_row *norm = &rj_norm_rows[rj_norm_of(op)];
    if (side == RJ_OPERAND_BIAS)
        return norm->takes_bias;
    return side == RJ_OPERAND_WEIGHTS ? op->kind == RJ_REDUCE || norm->takes_weights
                                      : rj_has_slices(op);
}

static rj_status check_side(const rj_request *request, rj_operand side, const rj_tensor *tensor) {
    const char *name = rj_operand_name(side);
    if (!takes_side(request->op, side))
        return rj_fail(RJ_ERROR_ARGUMENT, "%s takes no %s", rj_kind_rows[request->op->kind].name,
                       name);
    if (request->sides[side])
        return rj_fail(RJ_ERROR_ARGUMENT, "two inputs have the role of the %s", name);
    int64_t elements;
    const rj_status status = rj_check_input(tensor, &elements);
    if (status != RJ_OK)
        return rj_fail(status, "the %s: %s", name, rj_last_error());
    if (side < RJ_OPERAND_WEIGHTS && tensor->dtype != RJ_BOOL)
        return rj_fail(RJ_ERROR_TYPE, "the %s has type %s, but must be bool", name,
                       rj_dtype_name(tensor->dtype));
    if (!broadcasts(&tensor->shape, &request->input->shape))
        return rj_fail(
            RJ_ERROR_ARGUMENT, "shape %s of the %s does not broadcast to shape %s of the data",
            rj_list_show(&tensor->shape).text, name, rj_list_show(&request->input->shape).text);
    return RJ_OK;
}

static rj_status take_others(rj_request *request, const rj_tensor *inputs, size_t input_count) {
    int kernel_inputs = 1;
    for (size_t i = 1; i < input_count; i++) {
        const rj_tensor *tensor = &inputs[i];
        if ((unsigned)tensor->role > RJ_SIDE_END || (tensor->role == RJ_BY_POSITION && i > 1))
            return rj_fail(RJ_ERROR_ARGUMENT,
                           "inputs[%zu] has role %d, but must be RJ_MASK, RJ_INVERSE_MASK, "
                           "RJ_WEIGHTS or RJ_BIAS; only the second input may be a constant",
                           i, (int)tensor->role);
        if (tensor->role == RJ_BY_POSITION) {
            RJ_TRY(rj_request_read_second_input(request, tensor));
            continue;
        }
        const rj_operand side = (rj_operand)(tensor->role - RJ_MASK);
        RJ_TRY(check_side(request, side, tensor));
        request->sides[side] = tensor;
        request->storage[side] = storage_of(tensor, kernel_inputs++);
    }
    return RJ_OK;
}

rj_status rj_request_take_inputs(rj_request *request, const rj_tensor *inputs, size_t input_count) {
    for (rj_operand side = 0; side < RJ_SIDE_END; side++) {
        request->sides[side] = NULL;
        request->storage[side] = (rj_storage){0};
    }
    RJ_TRY(take_data(request, inputs));
    return input_count > 1 ? take_others(request, inputs, input_count) : RJ_OK;
}

const rj_tensor *rj_input_with_role(const rj_tensor *inputs, size_t input_count,
                                    rj_tensor_role role) {
    for (size_t i = 1; i < input_count; i++)
        if (inputs[i].role == role)
            return &inputs[i];
    return NULL;
}

void rj_inputs_without_strides(const rj_tensor *inputs, size_t input_count, rj_tensor *dense) {
    for (size_t i = 0; i < input_count; i++) {
        dense[i] = inputs[i];
        if (i == 0 || inputs[i].role != RJ_BY_POSITION) /* a constant's strides are needed */
            dense[i].strides = (rj_list){0};
    }
}
