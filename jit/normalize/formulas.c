/* Which formula each normalisation has, and what comes after any of them. */
#include "jit/normalize/formulas.h"

#include <math.h>

static const rj_formula *const formulas[RJ_NORM_END] = {
    [RJ_NORM_LAYER] = &rj_layer_norm_formula, [RJ_NORM_RMS] = &rj_rms_norm_formula,
    [RJ_NORM_L2] = &rj_unit_length_formula,   [RJ_NORM_L1] = &rj_unit_length_formula,
    [RJ_NORM_SOFTMAX] = &rj_softmax_formula,  [RJ_NORM_LOG_SOFTMAX] = &rj_log_softmax_formula};

static void unify_nans(ir_builder *b, ir_value *values, int count) {
    for (int i = 0; i < count; i++)
        if (values[i])
            values[i] = rj_unless(b, ir_is_nan(b, values[i]), values[i], NAN);
}

rj_factors rj_factors_of(const rj_finisher *f, int bits) {
    rj_factors factors = formulas[f->recipe->norm]->factors(f, bits);
    for (int i = 0; i < RJ_MAX_FACTORS; i++)
        if (factors.at[i])
            factors.at[i] = ir_resize(f->b, factors.at[i], bits, true);
    if (f->arithmetic->has_one_nan) {
        unify_nans(f->b, factors.at, RJ_MAX_FACTORS);
        unify_nans(f->b, factors.stats, RJ_MAX_NORM_STATS);
    }
    return factors;
}

/* Without an FMA, the product may overflow where the bias would bring it back. Half of it cannot.
 */
static ir_value weigh_and_bias(ir_builder *b, ir_value z, ir_value weights, ir_value bias) {
    if (b->tuning->has_fma)
        return ir_mul_add(b, z, weights, bias);
    ir_value half = ir_like(z, 0.5);
    ir_value y = ir_mul_add(b, ir_mul(b, z, half), weights, ir_mul(b, bias, half));
    return ir_add(b, y, y);
}

ir_value rj_normalized(const rj_tally_context *c, const rj_write_vector *v, int bits) {
    ir_builder *b = c->b;
    const rj_recipe *recipe = c->numerics->recipe;
    ir_value y = ir_named(formulas[recipe->norm]->apply(c, v, bits), "z");
    if (v->weights)
        y = v->bias ? weigh_and_bias(b, y, v->weights, v->bias) : ir_mul(b, y, v->weights);
    else if (v->bias)
        y = ir_add(b, y, v->bias);
    return rj_unless(b, v->sample.masked, y, rj_norm_rows[recipe->norm].masked);
}
