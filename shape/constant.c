#include "shape/constant.h"

#include "shape/check.h"
#include "shape/error.h"
#include "shape/list.h"

#include <string.h>

/* Constants often lie unaligned in a model's file. */
static int64_t element(const rj_tensor *tensor, int64_t offset) {
    const char *values = tensor->values;
    if (tensor->dtype == RJ_I32) {
        int32_t narrow;
        memcpy(&narrow, values + offset * (int64_t)sizeof narrow, sizeof narrow);
        return narrow;
    }
    int64_t wide;
    memcpy(&wide, values + offset * (int64_t)sizeof wide, sizeof wide);
    return wide;
}

static rj_status read_list(const char *name, const rj_tensor *tensor, int lowest_rank,
                           rj_list *list) {
    const rj_list *shape = &tensor->shape;
    int64_t count;
    const rj_status status = rj_check_input(tensor, &count);
    if (status != RJ_OK)
        return rj_fail(status, "the second input, %s: %s", name, rj_last_error());
    if (count != 0 && !tensor->values)
        return rj_fail(
            RJ_ERROR_ARGUMENT,
            "input_count is 2, but the second input's values is NULL: %s must be constant", name);
    if (tensor->dtype != RJ_I32 && tensor->dtype != RJ_I64)
        return rj_fail(RJ_ERROR_TYPE, "the second input, %s, has type %s, but must be i32 or i64",
                       name, rj_dtype_name(tensor->dtype));
    if (shape->count < lowest_rank || shape->count > 1 || count == RJ_UNKNOWN)
        return rj_fail(RJ_ERROR_ARGUMENT,
                       "the second input, %s, has shape %s, but must be 1-D, of a known length",
                       name, rj_list_show(shape).text);
    if (count > RJ_MAX_RANK)
        return rj_fail(RJ_ERROR_LIMIT,
                       "the second input, %s, has shape %s, but a list holds 0 to %d entries", name,
                       rj_list_show(shape).text, RJ_MAX_RANK);
    const int64_t stride = tensor->strides.count > 0 ? tensor->strides.at[0] : 1;
    list->set = true;
    list->count = (int32_t)count;
    for (int i = 0; i < list->count; i++)
        list->at[i] = element(tensor, i * stride);
    return RJ_OK;
}

rj_status rj_request_read_constant(rj_request *request, const rj_tensor *tensor) {
    const bool holds_axes = request->op->kind == RJ_REDUCE;
    const char *name = holds_axes ? "axes" : "multiples";
    rj_list *constant = &request->constant;
    RJ_TRY(read_list(name, tensor, holds_axes ? 0 : 1, constant));
    if (request->list->set && !request->dialect->second_input_wins)
        return rj_fail(RJ_ERROR_ARGUMENT, "%s are given twice: %s in the op, and %s as an input",
                       name, rj_list_show(request->list).text, rj_list_show(constant).text);
    request->list = constant;
    return holds_axes ? RJ_OK : rj_list_check_extents(name, constant);
}
