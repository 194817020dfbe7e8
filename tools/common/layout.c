/* Turns a layout's name into strides, and measures the memory that a tensor spans. */
#include "common/layout.h"

#include "common/text.h"
#include "shape/base/strides.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

static bool too_large(problem *why) {
    return fail(why, "the shape is too large: its strides overflow");
}

bool slice_strides(const rj_list *whole, const rj_list *order, const rj_list *steps,
                   rj_list *strides, problem *why) {
    *strides = (rj_list){.set = true, .count = whole->count};
    rj_list known = *whole;
    for (int axis = 0; axis < known.count; axis++)
        if (known.at[axis] == RJ_UNKNOWN)
            known.at[axis] = 1;
    if (!rj_dense_strides(&known, order ? order->at : NULL, strides->at))
        return too_large(why);
    for (int axis = 0; steps && axis < whole->count; axis++)
        if (__builtin_mul_overflow(strides->at[axis], steps->at[axis], &strides->at[axis]))
            return too_large(why);
    bool is_unknown = false;
    for (int i = whole->count - 1; i >= 0; i--) {
        const int64_t axis = order ? order->at[i] : i;
        if (is_unknown)
            strides->at[axis] = RJ_UNKNOWN;
        is_unknown |= whole->at[axis] == RJ_UNKNOWN;
    }
    return true;
}

static bool parse_per_axis(const char *text, const rj_tensor *tensor, rj_list *list, problem *why) {
    TRY(parse_list(text, list, why));
    return list->count == tensor->shape.count ||
           fail(why, "'%.80s' must have one entry for each of the %d axes", text,
                tensor->shape.count);
}

static bool set_order(rj_tensor *tensor, const char *text, problem *why) {
    rj_list order;
    TRY(parse_per_axis(text, tensor, &order, why));
    bool seen[RJ_MAX_RANK] = {false};
    for (int i = 0; i < order.count; i++) {
        if (order.at[i] < 0 || order.at[i] >= order.count || seen[order.at[i]])
            return fail(why, "order '%.80s' must name each axis from 0 to %d once", text,
                        order.count - 1);
        seen[order.at[i]] = true;
    }
    return slice_strides(&tensor->shape, &order, NULL, &tensor->strides, why);
}

static bool set_fortran_order(rj_tensor *tensor, problem *why) {
    rj_list order = tensor->shape;
    for (int i = 0; i < order.count; i++)
        order.at[i] = order.count - 1 - i;
    return slice_strides(&tensor->shape, &order, NULL, &tensor->strides, why);
}

static bool set_steps(rj_tensor *tensor, const char *text, problem *why) {
    rj_list steps;
    TRY(parse_per_axis(text, tensor, &steps, why));
    rj_list whole = tensor->shape;
    for (int i = 0; i < steps.count; i++) {
        if (steps.at[i] == 0)
            return fail(why, "step '%.80s' holds a 0", text);
        if (steps.at[i] == INT64_MIN ||
            (whole.at[i] != RJ_UNKNOWN &&
             __builtin_mul_overflow(whole.at[i], llabs(steps.at[i]), &whole.at[i])))
            return too_large(why);
    }
    return slice_strides(&whole, NULL, &steps, &tensor->strides, why);
}

static const char *after(const char *text, const char *prefix) {
    return strncasecmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

bool names_strided_layout(const char *text) {
    return strcasecmp(text, "f") == 0 || after(text, "order:") || after(text, "step:");
}

bool set_layout(rj_tensor *tensor, const char *layout, problem *why) {
    tensor->strides = (rj_list){0};
    const char *list;
    if (strcasecmp(layout, "c") == 0)
        return true;
    if (strcasecmp(layout, "f") == 0)
        return set_fortran_order(tensor, why);
    if ((list = after(layout, "order:")))
        return set_order(tensor, list, why);
    if ((list = after(layout, "step:")))
        return set_steps(tensor, list, why);
    return fail(why, "unknown layout '%.80s'; the layouts are c, f, order:LIST, step:LIST", layout);
}

int64_t element_count(const rj_list *shape) {
    int64_t count = 1;
    for (int i = 0; i < shape->count; i++)
        count *= shape->at[i];
    return count;
}

rj_list strides_of(const rj_tensor *tensor) {
    rj_list strides = tensor->strides;
    if (!strides.set)
        slice_strides(&tensor->shape, NULL, NULL, &strides, &(problem){""});
    return strides;
}

bool is_in_c_order(const rj_tensor *tensor) {
    const rj_list dense = strides_of(&RJ_TENSOR(.dtype = tensor->dtype, .shape = tensor->shape));
    for (int a = 0; a < tensor->strides.count; a++)
        if (tensor->shape.at[a] > 1 && tensor->strides.at[a] != dense.at[a])
            return false;
    return true;
}

rj_list broadcast_strides(const rj_tensor *operand, int rank) {
    const rj_list own = strides_of(operand);
    rj_list strides = {.set = true, .count = rank};
    for (int axis = 0; axis < own.count; axis++)
        if (operand->shape.at[axis] != 1)
            strides.at[rank - own.count + axis] = own.at[axis];
    return strides;
}

span span_of(const rj_tensor *tensor) {
    if (element_count(&tensor->shape) == 0)
        return (span){0};
    const int64_t size = rj_dtype_size(tensor->dtype);
    const rj_list strides = strides_of(tensor);
    span found = {.bytes = size};
    for (int i = 0; i < strides.count; i++) {
        const int64_t reach = strides.at[i] * (tensor->shape.at[i] - 1) * size;
        found.bytes += llabs(reach);
        found.origin += reach < 0 ? -reach : 0;
    }
    return found;
}
