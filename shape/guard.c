#include "shape/guard.h"

#include "shape/arith.h"
#include "shape/dtype.h"

#include <stdlib.h>

/* Narrow floats have digits to spare, so most data need no shift, which saves a quarter or more of
 * a step. In short slices, equal neighbours would too often need a second look. */
static bool moments_may_hurry(const rj_method *method, int64_t count) {
    enum { SHORTEST_SLICE = 32 };
    const rj_dtype dtype = method->recipe->dtype;
    return rj_dtypes[dtype].is_float && dtype != RJ_F64 && method->precision->spares_digits &&
           count >= SHORTEST_SLICE;
}

/* All tallies hurry or none does, so a variance that cannot holds a product back too. */
static bool may_hurry(const rj_method *method, int64_t count) {
    return rj_keeps(method, RJ_TALLY_MOMENTS) ? moments_may_hurry(method, count)
                                              : method->product_has_exponent && count > 0;
}

/* Rounding errors grow with a lane's steps, so a short block can afford more; and so can bf16. */
static double max_cancellation(const rj_nest *nest) {
    enum { OTHER_ROUNDINGS = 12, BF16_ULPS = 8 };
    const rj_precision *precision = nest->method.precision;
    const rj_recipe *recipe = nest->method.recipe;
    if (precision->real_bits == 64)
        return precision->max_cancellation;
    bool is_coarse = true;
    for (int i = 0; i < recipe->output_count; i++)
        is_coarse &= recipe->out_dtypes[i] != RJ_F16;
    return precision->max_cancellation * (is_coarse ? BF16_ULPS : 1) *
           (double)(precision->max_steps + OTHER_ROUNDINGS) /
           (double)(nest->block_steps + OTHER_ROUNDINGS);
}

static void plan_looks(const rj_plan *plan, rj_nest *nest) {
    enum { WORTH_MORE_CODE = 5000 };
    const rj_method *method = &nest->method;
    /* A shift that is one of n values leaves squares of at most n + 1 times their spread. */
    const double count = (double)(nest->block_steps * nest->tile.reduced);
    const bool has_moments = rj_keeps(method, RJ_TALLY_MOMENTS);
    nest->hurries = may_hurry(method, plan->count) && nest->cycles > WORTH_MORE_CODE;
    nest->max_cancellation = max_cancellation(nest);
    nest->recentres =
        has_moments && (nest->hurries || method->skips || count + 1 > nest->max_cancellation);
    nest->looks = count == 0 ? 1 : 1 + method->scales + 2 * nest->recentres;
    nest->looks = (int)rj_max(nest->looks, 1 + nest->hurries);
    const bool merges_later = plan->recipe.role == RJ_ROLE_BATCH;
    nest->compensates = merges_later || nest->blocks > method->precision->max_plain_merges;
    nest->state_bits = nest->blocks == 1 && !merges_later ? method->precision->real_bits : 64;
}

static void plan_positions(const rj_plan *plan, rj_nest *nest) {
    int64_t span = 0;
    int64_t inner = 0;
    bool mixed = false;
    for (int i = 0; i < plan->loop_count; i++) {
        const rj_loop *loop = &plan->loops[i];
        int64_t extent = loop->extent;
        if (i >= nest->block_loop)
            extent = i == nest->block_loop ? (nest->slab_steps + 1) * nest->tile.lanes[i] - 1
                                           : nest->tile.lanes[i];
        span += (rj_min(extent, loop->extent) - 1) * llabs(loop->index);
        if (loop->index == 0 || extent <= nest->tile.lanes[i])
            continue;
        mixed |=
            inner != 0 && ((inner < 0) != (loop->index < 0) || llabs(loop->index) < llabs(inner));
        inner = loop->index;
    }
    nest->order = mixed                                    ? RJ_ORDER_MIXED
                  : (inner < 0) == plan->recipe.last_index ? RJ_ORDER_RISING
                                                           : RJ_ORDER_FALLING;
    const int bits = span <= INT16_MAX ? 16 : span <= INT32_MAX ? 32 : 64;
    nest->position_bits = (int)rj_max(bits, 8 * rj_dtypes[plan->recipe.dtype].bytes);
}

void rj_nest_guard(const rj_plan *plan, rj_nest *nest) {
    plan_looks(plan, nest);
    plan_positions(plan, nest);
}
