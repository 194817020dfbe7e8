/* Splits a request's input into kept and reduced axes, for the reference. */
#include "bench/check/meaning.h"

#include "common/layout.h"

bool can_check(const request *asked, problem *why) {
    const rj_op *op = &asked->op;
    const bool has_extreme =
        request_has(asked, RJ_ABS_MAX) ||
        (!op->initial.dtype && (request_has(asked, RJ_MIN) || request_has(asked, RJ_MAX)));
    const bool reduces_nothing =
        !element_count(&asked->input.shape) && element_count(&asked->result.shape);
    const char *unknown = op->in_quantization.set            ? "a quantised mean"
                          : op->coeff != 0 && op->coeff != 1 ? "coeff"
                          : has_extreme && reduces_nothing   ? "the extremes of no elements"
                                                             : NULL;
    return !unknown ||
           fail(why, "only checked kernels are timed, and the reference lacks %s", unknown);
}

/* How many slices lie along each axis of the input. */
static rj_list kept_extents(const request *asked) {
    rj_list extents = asked->input.shape;
    const rj_list *result = &asked->result.shape;
    const int dropped = extents.count - result->count; /* a gradient drops the first axes */
    for (int axis = 0; axis < extents.count; axis++)
        if (!asked->result.reduced_axes.set)
            extents.at[axis] = axis < dropped ? 1 : result->at[axis - dropped];
        else if (request_reduces(asked, axis))
            extents.at[axis] = 1;
    return extents;
}

/* Each step along it is `spacing` steps along `axis`. `strides` has those of each array. */
static void add_axis(slice *side, int64_t extent, int64_t spacing, const rj_list *strides,
                     int axis) {
    if (extent == 1)
        return;
    side->shape.at[side->shape.count++] = extent;
    for (int i = 0; i < MAX_ARRAYS; i++)
        side->strides[i].at[side->strides[i].count++] = spacing * strides[i].at[axis];
}

void find_meaning(const request *asked, meaning *found) {
    *found = (meaning){.plain = *asked};
    rj_op *op = &found->plain.op;
    if (!asked->result.reduced_axes.set)
        op->stats = (rj_stats)RJ_STATS(RJ_SUM);
    if (!op->correction.set)
        op->correction = (rj_real)RJ_REAL(op->dialect == RJ_TORCH ? 1 : 0);

    const rj_list extents = kept_extents(asked);
    rj_list strides[MAX_ARRAYS] = {0};
    for (int i = 0; i < asked->input_count; i++)
        strides[i] = broadcast_strides(&asked->inputs[i], extents.count);
    if (request_normalises(asked)) {
        const rj_tensor result = request_output(asked, 0);
        strides[IN_RESULT] = strides_of(&result);
    }
    /* An axis is some repeats of its kept extent. Only in a tile's gradient can both exceed 1. */
    for (int axis = 0; axis < extents.count; axis++) {
        const int64_t kept = extents.at[axis];
        const int64_t repeats = kept ? asked->input.shape.at[axis] / kept : 1;
        add_axis(&found->kept, kept, 1, strides, axis);
        add_axis(&found->reduced, repeats, repeats > 1 ? kept : 0, strides, axis);
    }
}
