/* Sizes and reserves the memory for a request's outputs. */
#include "common/results.h"

#include "common/layout.h"

enum { CACHE_LINE = 64 };

static size_t padded_size(const rj_inference *inference, int output) {
    const size_t bytes =
        element_count(&inference->shape) * rj_dtype_size(inference->dtypes[output]);
    return (bytes + CACHE_LINE - 1) / CACHE_LINE * CACHE_LINE;
}

size_t results_size(const rj_inference *inference) {
    size_t size = 0;
    for (int i = 0; i < inference->output_count; i++)
        if (__builtin_add_overflow(size, padded_size(inference, i), &size))
            return SIZE_MAX;
    return size;
}

bool results_reserve(results *held, const rj_inference *inference, problem *why) {
    TRY(reserve_memory(results_size(inference), &held->memory, why) || fail_in(why, "the results"));
    char *next = held->memory.data;
    for (int i = 0; i < inference->output_count; i++) {
        held->at[i] = next;
        next += padded_size(inference, i);
    }
    return true;
}
