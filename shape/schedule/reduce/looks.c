/* Which second looks a kernel needs code for, and whether it starts with a quick one. */
#include "shape/schedule/reduce/looks.h"

#include "shape/base/arith.h"

/* Rounding errors grow with a lane's steps, so a short block can afford more cancellation. So can
 * bf16 results, whose ulp is 8 times that of f16. */
static double max_cancellation(const rj_reduce_schedule *s) {
    enum { OTHER_ROUNDINGS = 12, BF16_ULPS = 8 };
    const rj_precision *precision = s->numerics.precision;
    const rj_recipe *recipe = s->numerics.recipe;
    /* Down the rows of a wide array, streams make a lane's block several times as long. */
    if (!precision->spares_digits)
        return precision->max_cancellation / (s->streams_rows ? s->streams : 1);
    bool is_coarse = precision->real_bits == 32;
    for (int i = 0; i < recipe->output_count; i++)
        is_coarse &= recipe->out_dtypes[i] != RJ_F16;
    return precision->max_cancellation * (is_coarse ? BF16_ULPS : 1) *
           (double)(precision->max_steps + OTHER_ROUNDINGS) /
           (double)(s->block_steps + OTHER_ROUNDINGS);
}

/* With a tenth of the data missing, four samples fail one output in 10,000. */
static void choose_samples(rj_reduce_schedule *s) {
    enum { SAMPLES = 4 };
    s->samples = 1;
    if (!(rj_drops(&s->numerics) || s->numerics.weighs) ||
        !rj_keeps(&s->numerics, RJ_TALLY_MOMENTS))
        return;
    for (int i = s->plan->loop_count - 1; i >= 0; i--)
        if (rj_is_reduced(&s->plan->loops[i])) {
            s->sampled_loop = i;
            s->samples = (int)rj_min(SAMPLES, rj_most_extent(s, i));
        }
}

/* A product is far cheaper with no exponent. So is a variance of bf16 with no scales, which crowd
 * the registers and the ports that multiply. */
static bool gains_by_quick_look(const rj_numerics *numerics) {
    return numerics->product_has_exponent ||
           (numerics->scales && numerics->precision->real_bits == 32 &&
            rj_keeps(numerics, RJ_TALLY_MOMENTS));
}

void rj_choose_looks(rj_reduce_schedule *s) {
    enum { CYCLES_WORTH_MORE_CODE = 1500 };
    const rj_numerics *numerics = &s->numerics;
    choose_samples(s);
    if (s->model) {
        s->looks = s->model->looks;
        s->has_quick_look = s->model->has_quick_look;
        s->recentres = s->model->recentres;
        s->max_cancellation = s->model->max_cancellation;
        return;
    }
    s->has_quick_look = gains_by_quick_look(numerics) && s->plan->count > 0 &&
                        (s->variant || s->cycles > CYCLES_WORTH_MORE_CODE);
    s->max_cancellation = max_cancellation(s);

    /* A shift that is one of the block's n values leaves squares of at most n + 1 times M2. Where
     * elements are left out, the samples may give no such value; and one may weigh little. */
    const double count = (double)(s->block_steps * s->panel.reduced);
    s->recentres = rj_keeps(numerics, RJ_TALLY_MOMENTS) &&
                   (rj_drops(numerics) || numerics->weighs || count + 1 > s->max_cancellation);

    /* One more for each scale. Two for the shift, since the first mean is itself a little off. With
     * weights, the data's scale and the shift may each take a further one. */
    const int further = numerics->weighs;
    s->looks = count == 0 ? 1
                          : 1 + numerics->scales_weights + (1 + further) * numerics->scales +
                                (2 + further) * s->recentres;
    s->looks = (int)rj_max(s->looks, 1 + s->has_quick_look);
}
