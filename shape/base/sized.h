/* The library's door for the public structs that start with `size`, and so may grow. A program that
 * was built with older headers passes shorter ones. Every public function takes them in and gives
 * them out through this file, so all other code sees only today's. docs/api.md has the rules. */
#ifndef RJ_SHAPE_BASE_SIZED_H
#define RJ_SHAPE_BASE_SIZED_H

#include "redjit.h"
#include "shape/base/error.h"

#include <alloca.h>

/* The data, a constant, and one input of each role. */
enum { RJ_MAX_INPUTS = 2 + RJ_BIAS, RJ_MAX_RELEASED_SIZES = 4 };

typedef struct {
    /* True of a report, whose later fields an older program can do without. An op or a tensor
     * would mean something else without them. */
    bool may_be_cut_short;
    struct {
        size_t size;       /* 0 after the last, which is today's */
        const char *added; /* the fields that came with this size, for a message */
    } released[RJ_MAX_RELEASED_SIZES];
} rj_sizes;

extern const rj_sizes rj_op_sizes, rj_tensor_sizes, rj_inference_sizes, rj_options_sizes,
    rj_run_options_sizes, rj_context_options_sizes, rj_cache_info_sizes;

bool rj_size_is_released(const rj_sizes *sizes, size_t size);

/* The way in. Copies `count` structs, which all have the first one's size, to `room` at today's
 * size, with zeros in the fields that they lack. Returns `room`; or sets the last error and returns
 * NULL. `name` is what a message calls them. */
void *rj_sized_in(const rj_sizes *sizes, const char *name, const void *given, size_t count,
                  void *room);

/* The way out. Writes as much of `made`, which has today's size, as the caller's struct holds, and
 * keeps that struct's `size`. A failed call writes nothing. */
rj_status rj_sized_out(const rj_sizes *sizes, const char *name, const void *made, void *callers);

/* Public functions use the two through these macros, which return from the function on failure.
 * RJ_TAKE_IN leaves a struct of today's size where it is, at no cost in time or stack. For an older
 * one, it points `pointer` at a copy, which lives until the function returns. */
#define RJ_TAKE_IN(pointer) RJ_TAKE_ARRAY_IN(pointer, 1)

#define RJ_TAKE_INPUTS_IN(inputs, input_count)     \
    do {                                           \
        RJ_TRY(rj_check_input_count(input_count)); \
        RJ_TAKE_ARRAY_IN(inputs, input_count);     \
    } while (0)

#define RJ_GIVE_OUT(made, pointer) \
    RJ_TRY(rj_sized_out(RJ_SIZES_OF(pointer), #pointer, made, pointer))

/* How the macros work */

#define RJ_TAKE_ARRAY_IN(pointer, count)                                                    \
    do {                                                                                    \
        if (!rj_all_have_size(pointer, count, sizeof *(pointer))) {                         \
            void *room_ = alloca((count) * sizeof *(pointer));                              \
            (pointer) = rj_sized_in(RJ_SIZES_OF(pointer), #pointer, pointer, count, room_); \
            if (!(pointer))                                                                 \
                return RJ_ERROR_ARGUMENT;                                                   \
        }                                                                                   \
    } while (0)

/* clang-format off */
#define RJ_SIZES_OF(pointer) _Generic(*(pointer),  \
    rj_op: &rj_op_sizes,                           \
    rj_tensor: &rj_tensor_sizes,                   \
    rj_inference: &rj_inference_sizes,             \
    rj_options: &rj_options_sizes,                 \
    rj_run_options: &rj_run_options_sizes,         \
    rj_context_options: &rj_context_options_sizes, \
    rj_cache_info: &rj_cache_info_sizes)
/* clang-format on */

static inline bool rj_all_have_size(const void *structs, size_t count, size_t size) {
    bool all = structs != NULL;
    for (size_t i = 0; all && i < count; i++)
        all = *(const size_t *)((const char *)structs + i * size) == size;
    return all;
}

static inline rj_status rj_check_input_count(size_t input_count) {
    if (input_count >= 1 && input_count <= RJ_MAX_INPUTS)
        return RJ_OK;
    return rj_fail(RJ_ERROR_ARGUMENT, "input_count is %zu, but an op takes 1 to %d inputs",
                   input_count, RJ_MAX_INPUTS);
}

#endif
