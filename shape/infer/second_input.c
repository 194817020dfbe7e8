/* Reads a constant second input, of any type and strides, into a list. */
#include "shape/infer/second_input.h"

#include "shape/base/dtype.h"
#include "shape/base/error.h"
#include "shape/base/list.h"
#include "shape/infer/kind.h"
#include "shape/op/check.h"

#include <math.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
               "an element fills a word from its low end");

/* Elements */

static double half_value(uint64_t bits) {
    const int exponent = (int)(bits >> 10 & 31);
    const double fraction = (double)(bits & 1023);
    const double size = exponent == 31  ? INFINITY
                        : exponent == 0 ? ldexp(fraction, -24)
                                        : ldexp(1024 + fraction, exponent - 25);
    return bits >> 15 ? -size : size;
}

static double real_value(rj_dtype dtype, uint64_t bits) {
    if (dtype == RJ_F16)
        return half_value(bits);
    if (dtype == RJ_F64) {
        double wide;
        memcpy(&wide, &bits, sizeof wide);
        return wide;
    }
    const uint32_t single_bits = (uint32_t)(dtype == RJ_BF16 ? bits << 16 : bits);
    float single;
    memcpy(&single, &single_bits, sizeof single);
    return single;
}

/* Truncates a float. Gives false for a value that no int64_t holds. */
static bool read_element(const rj_tensor *tensor, int64_t offset, int64_t *value) {
    const rj_dtype_row *type = &rj_dtypes[tensor->dtype];
    uint64_t bits = 0; /* copied, as constants often lie unaligned in a model's file */
    memcpy(&bits, (const char *)tensor->values + offset * type->bytes, (size_t)type->bytes);
    if (type->is_float) {
        const double real = real_value(tensor->dtype, bits);
        if (!(fabs(real) < 0x1p63))
            return false;
        *value = (int64_t)real;
        return true;
    }
    const uint64_t sign = (uint64_t)type->is_signed << (8 * type->bytes - 1);
    *value = tensor->dtype == RJ_BOOL ? bits != 0 : (int64_t)((bits ^ sign) - sign);
    return type->is_signed || *value >= 0;
}

/* The offset, in elements, of the element that has this index in C order. */
static int64_t offset_of(const rj_tensor *tensor, int64_t index) {
    if (!tensor->strides.set)
        return index;
    int64_t offset = 0;
    for (int a = tensor->shape.count - 1; a >= 0; a--) {
        offset += index % tensor->shape.at[a] * tensor->strides.at[a];
        index /= tensor->shape.at[a];
    }
    return offset;
}

/* The list */

static rj_status check_is_vector(const rj_request *request, const char *name,
                                 const rj_tensor *tensor) {
    const int lowest_rank = rj_has_slices(request->op) ? 0 : 1;
    if (tensor->dtype != RJ_I32 && tensor->dtype != RJ_I64)
        return rj_fail(RJ_ERROR_TYPE, "the second input, %s, has type %s, but must be i32 or i64",
                       name, rj_dtype_name(tensor->dtype));
    if (tensor->shape.count < lowest_rank || tensor->shape.count > 1)
        return rj_fail(RJ_ERROR_ARGUMENT, "the second input, %s, has shape %s, but must be 1-D",
                       name, rj_list_show(&tensor->shape).text);
    return RJ_OK;
}

static rj_status read_list(rj_request *request, const char *name, const rj_tensor *tensor,
                           int64_t count) {
    if (count != 0 && !tensor->values)
        return rj_fail(
            RJ_ERROR_ARGUMENT,
            "input_count is 2, but the second input's values is NULL: %s must be constant", name);
    if (!request->dialect->casts_second_input)
        RJ_TRY(check_is_vector(request, name, tensor));
    if (count == RJ_UNKNOWN)
        return rj_fail(RJ_ERROR_ARGUMENT,
                       "the second input, %s, has shape %s, but its length must be known", name,
                       rj_list_show(&tensor->shape).text);
    if (count > RJ_MAX_RANK)
        return rj_fail(RJ_ERROR_LIMIT,
                       "the second input, %s, has shape %s, but a list holds 0 to %d entries", name,
                       rj_list_show(&tensor->shape).text, RJ_MAX_RANK);
    rj_list *list = &request->constant;
    list->set = true;
    list->count = (int32_t)count;
    for (int i = 0; i < list->count; i++)
        if (!read_element(tensor, offset_of(tensor, i), &list->at[i]))
            return rj_fail(RJ_ERROR_ARGUMENT,
                           "element %d of the second input, %s, is NaN or too large for i64", i,
                           name);
    return RJ_OK;
}

static bool own_list_wins(const rj_request *request) {
    const rj_list *multiples = &request->op->multiples;
    return request->dialect->full_multiples_win && multiples->set &&
           multiples->count == request->input->shape.count;
}

rj_status rj_request_read_second_input(rj_request *request, const rj_tensor *tensor) {
    const rj_kind kind = request->op->kind;
    const char *name = rj_attribute_rows[rj_kind_rows[kind].list].name;
    int64_t count;
    const rj_status status = rj_check_input(tensor, &count);
    if (status != RJ_OK)
        return rj_fail(status, "the second input, %s: %s", name, rj_last_error());
    if (tensor->byte_swapped || tensor->strides_in_bytes)
        return rj_fail(RJ_ERROR_ARGUMENT, "the second input, %s, sets %s, which no constant may",
                       name, tensor->byte_swapped ? "byte_swapped" : "strides_in_bytes");
    if (own_list_wins(request))
        return RJ_OK;
    RJ_TRY(read_list(request, name, tensor, count));
    const rj_list *constant = &request->constant;
    if (request->list->set && !request->dialect->second_input_wins)
        return rj_fail(RJ_ERROR_ARGUMENT, "%s %s given twice: %s in the op, and %s as an input",
                       name, request->list == &request->op->shape ? "is" : "are",
                       rj_list_show(request->list).text, rj_list_show(constant).text);
    request->list = constant;
    /* Axes may be negative, and so may a broadcast's extents in some dialects. */
    return rj_has_slices(request->op) || kind == RJ_BROADCAST
               ? RJ_OK
               : rj_list_check_extents(name, constant);
}
