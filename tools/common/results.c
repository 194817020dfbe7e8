/* Sizes and reserves the memory for a request's outputs. */
#include "common/results.h"

#include "common/layout.h"

enum { CACHE_LINE = 64 };

/* In place, the result is as far off alignment as the data. */
static span room_for(const request *asked, int output) {
    const rj_tensor tensor = request_output(asked, output);
    const int64_t offset =
        asked->in_place && output == 0 ? asked->offset * rj_dtype_size(tensor.dtype) : 0;
    const span own = span_of(&tensor);
    return (span){(offset + own.bytes + CACHE_LINE - 1) / CACHE_LINE * CACHE_LINE,
                  offset + own.origin};
}

size_t results_size(const request *asked) {
    size_t size = 0;
    for (int i = 0; i < asked->result.output_count; i++)
        if (__builtin_add_overflow(size, room_for(asked, i).bytes, &size))
            return SIZE_MAX;
    return size;
}

bool results_reserve(results *held, const request *asked, problem *why) {
    TRY(reserve_memory(results_size(asked), &held->memory, why) || fail_in(why, "the results"));
    char *next = held->memory.data;
    for (int i = 0; i < asked->result.output_count; i++) {
        const span room = room_for(asked, i);
        held->at[i] = next + room.origin;
        next += room.bytes;
    }
    return true;
}
