/* Which second looks a kernel needs code for, and whether it starts with a quick one. */
#include "shape/schedule/reduce/looks.h"

#include "shape/base/arith.h"
#include "shape/base/dtype.h"

/* Narrow floats have digits to spare, so most data need no shift, which saves a quarter or more of
 * a step. In short slices, equal neighbours would too often need a second look. */
static bool moments_may_look_quickly(const rj_numerics *numerics, int64_t count) {
    enum { SHORTEST_SLICE = 32 };
    const rj_dtype dtype = numerics->recipe->dtype;
    return rj_dtypes[dtype].is_float && dtype != RJ_F64 && numerics->precision->spares_digits &&
           count >= SHORTEST_SLICE;
}

/* A quick look is for all tallies or for none. If the variance cannot take one, the product gets
 * none either. */
static bool may_look_quickly(const rj_numerics *numerics, int64_t count) {
    return rj_keeps(numerics, RJ_TALLY_MOMENTS) ? moments_may_look_quickly(numerics, count)
                                                : numerics->product_has_exponent && count > 0;
}

/* Rounding errors grow with a lane's steps, so a short block can afford more cancellation. So can
 * bf16 results, whose ulp is 8 times that of f16. */
static double max_cancellation(const rj_reduce_schedule *s) {
    enum { OTHER_ROUNDINGS = 12, BF16_ULPS = 8 };
    const rj_precision *precision = s->numerics.precision;
    const rj_recipe *recipe = s->numerics.recipe;
    /* Down the rows of a wide array, streams make a lane's block several times as long. */
    if (precision->real_bits == 64 && !precision->spares_digits && s->streams_rows)
        return precision->max_cancellation / s->streams;
    if (precision->real_bits == 64)
        return precision->max_cancellation;
    bool is_coarse = true;
    for (int i = 0; i < recipe->output_count; i++)
        is_coarse &= recipe->out_dtypes[i] != RJ_F16;
    return precision->max_cancellation * (is_coarse ? BF16_ULPS : 1) *
           (double)(precision->max_steps + OTHER_ROUNDINGS) /
           (double)(s->block_steps + OTHER_ROUNDINGS);
}

void rj_choose_looks(rj_reduce_schedule *s) {
    enum { CYCLES_WORTH_MORE_CODE = 5000 };
    const rj_numerics *numerics = &s->numerics;
    if (s->model) {
        s->looks = s->model->looks;
        s->has_quick_look = s->model->has_quick_look;
        s->recentres = s->model->recentres;
        s->max_cancellation = s->model->max_cancellation;
        return;
    }
    /* Such rows have left the cache by the time that a quick look fails. */
    const bool pays = (s->variant || s->cycles > CYCLES_WORTH_MORE_CODE) &&
                      !(s->streams_rows && rj_keeps(numerics, RJ_TALLY_MOMENTS));
    s->has_quick_look = pays && may_look_quickly(numerics, s->plan->count);
    s->max_cancellation = max_cancellation(s);

    /* A shift that is one of the block's n values leaves squares of at most n + 1 times M2. A quick
     * look has no shift, and a first element that is a skipped NaN gives none. */
    const double count = (double)(s->block_steps * s->panel.reduced);
    s->recentres = rj_keeps(numerics, RJ_TALLY_MOMENTS) &&
                   (s->has_quick_look || numerics->skips || count + 1 > s->max_cancellation);

    /* One more for the scale. Two for the shift, since the first mean is itself a little off. */
    s->looks = count == 0 ? 1 : 1 + numerics->scales + 2 * s->recentres;
    s->looks = (int)rj_max(s->looks, 1 + s->has_quick_look);
}
