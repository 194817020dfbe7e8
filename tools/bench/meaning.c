#include "bench/meaning.h"

#include "common/layout.h"

bool can_check(const request *asked, problem *why) {
    const rj_op *op = &asked->op;
    const bool has_extreme =
        request_has(asked, RJ_MIN) || request_has(asked, RJ_MAX) || request_has(asked, RJ_ABS_MAX);
    const bool reduces_nothing =
        !element_count(&asked->input.shape) && element_count(&asked->result.shape);
    const char *unknown = op->in_quantization.set            ? "a quantised mean"
                          : op->coeff != 0 && op->coeff != 1 ? "coeff"
                          : has_extreme && reduces_nothing   ? "the extremes of no elements"
                                                             : NULL;
    return !unknown ||
           fail(why, "only checked kernels are timed, and the reference lacks %s", unknown);
}

/* The result's extent along each axis of the input. */
static bool find_kept_extents(const request *asked, rj_list *extents, problem *why) {
    const bool is_gradient = asked->op.kind != RJ_REDUCE;
    rj_inference result = asked->result;
    if (!is_gradient) {
        rj_op op = asked->op;
        op.keepdims = RJ_YES;
        TRY(succeeded(rj_infer(&op, &asked->input, 1, &result), why));
    }
    /* A gradient may drop the first axes, and reduce_to_end the last. */
    extents->count = asked->input.shape.count;
    const int dropped_in_front = is_gradient ? extents->count - result.shape.count : 0;
    for (int axis = 0; axis < extents->count; axis++) {
        const int place = axis - dropped_in_front;
        extents->at[axis] = place >= 0 && place < result.shape.count ? result.shape.at[place] : 1;
    }
    return true;
}

static void add_axis(slice *side, int64_t extent, int64_t stride) {
    if (extent == 1)
        return;
    side->shape.at[side->shape.count++] = extent;
    side->strides.at[side->strides.count++] = stride;
}

bool find_meaning(const request *asked, meaning *found, problem *why) {
    *found = (meaning){.plain = *asked};
    rj_op *op = &found->plain.op;
    if (op->kind != RJ_REDUCE)
        op->stats = (rj_stats)RJ_STATS(RJ_SUM);
    if (!op->correction.set)
        op->correction = (rj_real)RJ_REAL(op->dialect == RJ_TORCH ? 1 : 0);

    rj_list extents;
    TRY(find_kept_extents(asked, &extents, why));
    const rj_list strides = strides_of(&asked->input);
    /* Each axis is some repeats of its kept extent; only a tile's gradient has more of both. */
    for (int axis = 0; axis < extents.count; axis++) {
        const int64_t kept = extents.at[axis];
        const int64_t repeats = kept ? asked->input.shape.at[axis] / kept : 1;
        add_axis(&found->kept, kept, strides.at[axis]);
        add_axis(&found->reduced, repeats, repeats > 1 ? kept * strides.at[axis] : 0);
    }
    return true;
}
