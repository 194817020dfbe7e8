/* The sizes that each public struct has had, and the copying between them. */
#include "shape/base/sized.h"

#include <string.h>

#define UP_TO(type, last) (offsetof(type, last) + sizeof((type *)0)->last)

/* A release that adds fields to a struct adds a size to its list. */
const rj_sizes rj_op_sizes = {
    .released = {
        {.size = UP_TO(rj_op, label)},
        {.size = UP_TO(rj_op, q),
         .added = "index_dtype, initial, time_type, eps, scale, p, with_stats, method and q"}}};
const rj_sizes rj_tensor_sizes = {
    .released = {{.size = UP_TO(rj_tensor, values)},
                 {.size = UP_TO(rj_tensor, reserved), .added = "role"}}};
const rj_sizes rj_options_sizes = {
    .released = {{.size = UP_TO(rj_options, symbol)},
                 {.size = UP_TO(rj_options, parallel_symbol), .added = "flexible"}}};
const rj_sizes rj_run_options_sizes = {
    .released = {{.size = UP_TO(rj_run_options, scratch_size)},
                 {.size = UP_TO(rj_run_options, strides), .added = "shape"}}};
const rj_sizes rj_context_options_sizes = {
    .released = {{.size = UP_TO(rj_context_options, max_bytes)},
                 {.size = UP_TO(rj_context_options, max_folder_bytes), .added = "kernel_folder"}}};
const rj_sizes rj_inference_sizes = {
    .may_be_cut_short = true,
    .released = {{.size = UP_TO(rj_inference, format)},
                 {.size = UP_TO(rj_inference, stats_shape), .added = "reduced_axes"}}};
const rj_sizes rj_cache_info_sizes = {
    .may_be_cut_short = true,
    .released = {{.size = UP_TO(rj_cache_info, max_bytes)},
                 {.size = UP_TO(rj_cache_info, stock_hits), .added = "compiles"}}};

static int release_count(const rj_sizes *sizes) {
    int count = 1;
    while (count < RJ_MAX_RELEASED_SIZES && sizes->released[count].size)
        count++;
    return count;
}

static size_t todays_size(const rj_sizes *sizes) {
    return sizes->released[release_count(sizes) - 1].size;
}

static size_t size_of(const void *sized) {
    return *(const size_t *)sized;
}

bool rj_size_is_released(const rj_sizes *sizes, size_t size) {
    for (int r = 0; r < release_count(sizes); r++)
        if (sizes->released[r].size == size)
            return true;
    return false;
}

static rj_status check_size(const rj_sizes *sizes, const char *name, const void *sized) {
    if (!sized)
        return rj_fail(RJ_ERROR_ARGUMENT, "%s is NULL", name);
    const size_t size = size_of(sized);
    if (rj_size_is_released(sizes, size))
        return RJ_OK;
    const size_t today = todays_size(sizes);
    return rj_fail(RJ_ERROR_ARGUMENT,
                   "%s has size %zu, but redjit " RJ_VERSION
                   " expects %zu: make the struct with its RJ_ macro%s",
                   name, size, today,
                   size > today ? ", and use a library no older than the headers" : "");
}

void *rj_sized_in(const rj_sizes *sizes, const char *name, const void *given, size_t count,
                  void *room) {
    if (check_size(sizes, name, given) != RJ_OK)
        return NULL;
    const size_t step = size_of(given);
    const size_t today = todays_size(sizes);
    for (size_t i = 0; i < count; i++) {
        const char *from = (const char *)given + i * step;
        if (size_of(from) != step) {
            rj_fail(RJ_ERROR_ARGUMENT,
                    "%s[%zu] has size %zu, but the first has %zu: make each with its RJ_ macro",
                    name, i, size_of(from), step);
            return NULL;
        }
        char *to = (char *)room + i * today;
        memcpy(to, from, step);
        memset(to + step, 0, today - step);
        memcpy(to, &today, sizeof today);
    }
    return room;
}

/* An unset field is all zeros, so any other byte beyond `size` belongs to a field that is set. */
static rj_status check_nothing_is_lost(const rj_sizes *sizes, const char *name, const char *made,
                                       size_t size) {
    size_t at = size;
    for (int r = 0; r < release_count(sizes); r++)
        for (; at < sizes->released[r].size; at++)
            if (made[at])
                return rj_fail(RJ_ERROR_ARGUMENT,
                               "%s has size %zu, from headers that lack %s, which it needs here: "
                               "build the program with later headers",
                               name, size, sizes->released[r].added);
    return RJ_OK;
}

rj_status rj_sized_out(const rj_sizes *sizes, const char *name, const void *made, void *callers) {
    RJ_TRY(check_size(sizes, name, callers));
    const size_t size = size_of(callers);
    if (!sizes->may_be_cut_short)
        RJ_TRY(check_nothing_is_lost(sizes, name, made, size));
    memcpy((char *)callers + sizeof size, (const char *)made + sizeof size, size - sizeof size);
    return RJ_OK;
}
