/* Settles the scale of the weights first, and then lets each tally do its own part. */
#include "jit/tallies/bundle.h"

#include "jit/tallies/scale.h"
#include "jit/tallies/tallies.h"

static ir_value review(rj_tally_context c, rj_tally tally, const rj_block *block,
                       rj_bundle *adjustments) {
    const rj_tally_builder *builder = rj_tally_builders[tally];
    c.tally = tally;
    return builder->review ? builder->review(&c, block, &adjustments->of[tally]) : NULL;
}

/* Where the weights had the wrong scale, the other totals tell nothing yet. */
ir_value rj_review_bundle(rj_tally_context c, const rj_block *block, rj_bundle *adjustments) {
    ir_value reweighs = review(c, RJ_TALLY_WEIGHT_SUM, block, adjustments);
    ir_value again = reweighs;
    RJ_EACH_TALLY(tally, c.numerics->tallies & ~(1U << RJ_TALLY_WEIGHT_SUM)) {
        const rj_fields before = adjustments->of[tally];
        ir_value lanes = review(c, tally, block, adjustments);
        if (lanes)
            again = again ? ir_or(c.b, again, lanes) : lanes;
        ir_value *after = adjustments->of[tally].at;
        for (int i = 0; reweighs && i < RJ_MAX_FIELDS; i++)
            if (after[i])
                after[i] = ir_select(c.b, reweighs, before.at[i], after[i]);
    }
    return again;
}

static ir_value *weight_scale_of(rj_bundle *states) {
    return &states->of[RJ_TALLY_WEIGHT_SUM].at[RJ_SUM_SCALE];
}

static ir_value weighs_nothing(ir_builder *b, const rj_bundle *states) {
    ir_value sum = states->of[RJ_TALLY_WEIGHT_SUM].at[RJ_SUM_HIGH];
    return ir_equal(b, sum, ir_like(sum, 0));
}

/* The smaller of the two, but weights of 0 must not shrink tiny ones. */
static ir_value common_weight_scale(ir_builder *b, rj_bundle *x, rj_bundle *y) {
    ir_value scale = ir_min(b, *weight_scale_of(x), *weight_scale_of(y));
    scale = ir_select(b, weighs_nothing(b, x), *weight_scale_of(y), scale);
    return ir_select(b, weighs_nothing(b, y), *weight_scale_of(x), scale);
}

static void reweigh(rj_tally_context c, rj_bundle *states, ir_value scale) {
    ir_value factor = ir_mul(c.b, scale, rj_inverse_scale(c.b, *weight_scale_of(states)));
    RJ_EACH_TALLY(tally, c.numerics->tallies) {
        c.tally = tally;
        if (rj_tally_builders[tally]->reweigh)
            states->of[tally] = rj_tally_builders[tally]->reweigh(&c, states->of[tally], factor);
    }
    *weight_scale_of(states) = scale;
}

void rj_merge_bundles(rj_tally_context c, rj_bundle *x, rj_bundle *y) {
    if (c.numerics->scales_weights) {
        ir_value scale = common_weight_scale(c.b, x, y);
        reweigh(c, x, scale);
        reweigh(c, y, scale);
    }
    RJ_EACH_TALLY(tally, c.numerics->tallies) {
        c.tally = tally;
        x->of[tally] = rj_tally_builders[tally]->merge(&c, x->of[tally], y->of[tally]);
    }
}
