/* Makes, shows and checks lists of extents and strides. */
#include "shape/base/list.h"

#include "shape/base/error.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

rj_list rj_list_of(const int64_t *values, size_t count) {
    if (count > 0 && !values)
        return (rj_list){.set = true, .count = -1};
    rj_list list = {.set = true, .count = count < INT32_MAX ? (int32_t)count : INT32_MAX};
    for (size_t i = 0; i < count && i < RJ_MAX_RANK; i++)
        list.at[i] = values[i];
    return list;
}

static rj_list_text show(const rj_list *list, bool takes_unknown) {
    rj_list_text shown = {"("};
    const size_t last_start = sizeof shown.text - sizeof ", -9223372036854775808, ...)";
    size_t used = 1;
    int i = 0;
    for (; i < list->count && used <= last_start; i++) {
        char entry[sizeof "-9223372036854775808"] = "?";
        if (!takes_unknown || list->at[i] != RJ_UNKNOWN)
            (void)snprintf(entry, sizeof entry, "%" PRId64, list->at[i]);
        used += (size_t)snprintf(shown.text + used, sizeof shown.text - used, "%s%s", i ? ", " : "",
                                 entry);
    }
    (void)snprintf(shown.text + used, sizeof shown.text - used, "%s)",
                   i < list->count ? ", ..." : "");
    return shown;
}

rj_list_text rj_list_show(const rj_list *list) {
    return show(list, true);
}

rj_status rj_list_check(const char *name, const rj_list *list) {
    if (list->count < 0 || list->count > RJ_MAX_RANK)
        return rj_fail(list->count < 0 ? RJ_ERROR_ARGUMENT : RJ_ERROR_LIMIT,
                       "%s has a count of %d, but a list holds 0 to %d entries", name, list->count,
                       RJ_MAX_RANK);
    if (list->count > 0 && !list->set)
        return rj_fail(RJ_ERROR_ARGUMENT, "%s holds %s, but its `set` is false", name,
                       rj_list_show(list).text);
    return RJ_OK;
}

static rj_status check_signs(const char *name, const rj_list *list, bool takes_unknown) {
    RJ_TRY(rj_list_check(name, list));
    for (int i = 0; i < list->count; i++)
        if (list->at[i] < 0 && !(takes_unknown && list->at[i] == RJ_UNKNOWN))
            return rj_fail(RJ_ERROR_ARGUMENT, "%s[%d] is %" PRId64 ", but cannot be negative", name,
                           i, list->at[i]);
    return RJ_OK;
}

rj_status rj_list_check_extents(const char *name, const rj_list *list) {
    return check_signs(name, list, false);
}

rj_status rj_list_check_shape(const char *name, const rj_list *list) {
    return check_signs(name, list, true);
}

rj_status rj_count_elements(const char *name, const rj_list *shape, int element_bytes,
                            int64_t *elements) {
    int64_t bytes = element_bytes;
    int64_t product = 1;
    bool known = true;
    for (int i = 0; i < shape->count; i++) {
        if (shape->at[i] == RJ_UNKNOWN) {
            known = false;
            continue;
        }
        if (shape->at[i] != 0 && __builtin_mul_overflow(bytes, shape->at[i], &bytes))
            return rj_fail(RJ_ERROR_LIMIT, "%s %s is too large: its size in bytes overflows", name,
                           rj_list_show(shape).text);
        product *= shape->at[i];
    }
    *elements = known ? product : RJ_UNKNOWN;
    return RJ_OK;
}

static bool span_overflows(const rj_list *strides, const rj_list *shape, int element_bytes) {
    int64_t span = 1;
    for (int i = 0; i < shape->count; i++) {
        const int64_t steps = strides->at[i] < 0 ? 1 - shape->at[i] : shape->at[i] - 1;
        int64_t reach;
        if (__builtin_mul_overflow(strides->at[i], steps, &reach) ||
            __builtin_add_overflow(span, reach, &span))
            return true;
    }
    return __builtin_mul_overflow(span, element_bytes, &span);
}

rj_status rj_check_strides(const char *name, const rj_list *strides, const rj_list *shape,
                           int64_t elements, int element_bytes) {
    if (strides->count != shape->count)
        return rj_fail(RJ_ERROR_ARGUMENT, "%s %s must have one entry for each axis of shape %s",
                       name, show(strides, false).text, rj_list_show(shape).text);
    if (elements > 0 && span_overflows(strides, shape, element_bytes))
        return rj_fail(RJ_ERROR_LIMIT,
                       "%s %s are too large for shape %s: the span in bytes overflows", name,
                       show(strides, false).text, rj_list_show(shape).text);
    return RJ_OK;
}

/* How far the other axes whose strides are no larger than that of `axis` reach together. */
static int64_t reach_within(const rj_list *strides, const rj_list *shape, int axis) {
    int64_t reach = 0;
    for (int i = 0; i < shape->count; i++)
        if (i != axis && shape->at[i] > 1 && llabs(strides->at[i]) <= llabs(strides->at[axis]))
            reach += llabs(strides->at[i]) * (shape->at[i] - 1);
    return reach;
}

rj_status rj_check_disjoint(const char *name, const rj_list *strides, const rj_list *shape) {
    for (int i = 0; i < shape->count; i++)
        if (shape->at[i] > 1 && llabs(strides->at[i]) <= reach_within(strides, shape, i))
            return rj_fail(
                RJ_ERROR_ARGUMENT,
                "%s %s may make elements of shape %s overlap: the stride of axis %d must step past all axes with smaller strides",
                name, show(strides, false).text, rj_list_show(shape).text, i);
    return RJ_OK;
}
