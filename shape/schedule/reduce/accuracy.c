#include "shape/schedule/reduce/accuracy.h"

#include "shape/base/arith.h"
#include "shape/base/dtype.h"

#include <stdlib.h>

/* Narrow floats have digits to spare, so most data need no shift, which saves a quarter or more of
 * a step. In short slices, equal neighbours would too often need a second look. */
static bool moments_may_look_quickly(const rj_numerics *numerics, int64_t count) {
    enum { SHORTEST_SLICE = 32 };
    const rj_dtype dtype = numerics->recipe->dtype;
    return rj_dtypes[dtype].is_float && dtype != RJ_F64 && numerics->precision->spares_digits &&
           count >= SHORTEST_SLICE;
}

/* All tallies look_quickly or none does, so a variance that cannot holds a product back too. */
static bool may_look_quickly(const rj_numerics *numerics, int64_t count) {
    return rj_keeps(numerics, RJ_TALLY_MOMENTS) ? moments_may_look_quickly(numerics, count)
                                                : numerics->product_has_exponent && count > 0;
}

/* Rounding errors grow with a lane's steps, so a short block can afford more; and so can bf16. */
static double max_cancellation(const rj_reduce_schedule *schedule) {
    enum { OTHER_ROUNDINGS = 12, BF16_ULPS = 8 };
    const rj_precision *precision = schedule->numerics.precision;
    const rj_recipe *recipe = schedule->numerics.recipe;
    if (precision->real_bits == 64)
        return precision->max_cancellation;
    bool is_coarse = true;
    for (int i = 0; i < recipe->output_count; i++)
        is_coarse &= recipe->out_dtypes[i] != RJ_F16;
    return precision->max_cancellation * (is_coarse ? BF16_ULPS : 1) *
           (double)(precision->max_steps + OTHER_ROUNDINGS) /
           (double)(schedule->block_steps + OTHER_ROUNDINGS);
}

static void plan_looks(const rj_plan *plan, rj_reduce_schedule *schedule) {
    enum { WORTH_MORE_CODE = 5000 };
    const rj_numerics *numerics = &schedule->numerics;
    /* A shift that is one of n values leaves squares of at most n + 1 times their packing. */
    const double count = (double)(schedule->block_steps * schedule->panel.reduced);
    const bool has_moments = rj_keeps(numerics, RJ_TALLY_MOMENTS);
    schedule->has_quick_look =
        may_look_quickly(numerics, plan->count) && schedule->cycles > WORTH_MORE_CODE;
    schedule->max_cancellation = max_cancellation(schedule);
    schedule->recentres = has_moments && (schedule->has_quick_look || numerics->skips ||
                                          count + 1 > schedule->max_cancellation);
    schedule->looks = count == 0 ? 1 : 1 + numerics->scales + 2 * schedule->recentres;
    schedule->looks = (int)rj_max(schedule->looks, 1 + schedule->has_quick_look);
    const bool merges_later = plan->recipe.role == RJ_ROLE_BATCH;
    schedule->compensates =
        merges_later || schedule->blocks > numerics->precision->max_plain_merges;
    schedule->state_bits =
        schedule->blocks == 1 && !merges_later ? numerics->precision->real_bits : 64;
}

static void plan_positions(const rj_plan *plan, rj_reduce_schedule *schedule) {
    int64_t span = 0;
    int64_t inner = 0;
    bool mixed = false;
    for (int i = 0; i < plan->loop_count; i++) {
        const rj_loop *loop = &plan->loops[i];
        int64_t extent = loop->extent;
        if (i >= schedule->block_loop)
            extent = i == schedule->block_loop
                         ? (schedule->slab_steps + 1) * schedule->panel.lanes[i] - 1
                         : schedule->panel.lanes[i];
        span += (rj_min(extent, loop->extent) - 1) * llabs(loop->index);
        if (loop->index == 0 || extent <= schedule->panel.lanes[i])
            continue;
        mixed |=
            inner != 0 && ((inner < 0) != (loop->index < 0) || llabs(loop->index) < llabs(inner));
        inner = loop->index;
    }
    schedule->order = mixed                                    ? RJ_ORDER_MIXED
                      : (inner < 0) == plan->recipe.last_index ? RJ_ORDER_RISING
                                                               : RJ_ORDER_FALLING;
    const int bits = span <= INT16_MAX ? 16 : span <= INT32_MAX ? 32 : 64;
    schedule->position_bits = (int)rj_max(bits, 8 * rj_dtypes[plan->recipe.dtype].bytes);
}

void rj_choose_accuracy(const rj_plan *plan, rj_reduce_schedule *schedule) {
    plan_looks(plan, schedule);
    plan_positions(plan, schedule);
}
