/* The formulas of softmax and log_softmax, over the state of jit/tallies/partition.c. */
#include "jit/ir/vector.h"
#include "jit/normalize/formulas.h"

enum { SHIFT, GAIN, GAIN_LOW };
enum { LESS_HALF_SHIFT, LESS_LOG };

/* Without an FMA, only a division gives a lone term exactly 1. The gain is then the divisor. */
static bool divides(const rj_tally_context *c) {
    return !c->b->tuning->has_fma;
}

/* The reciprocal of the sum comes in two parts, so that only the last product is rounded. */
static rj_factors softmax_factors(const rj_finisher *f, int bits) {
    ir_builder *b = f->b;
    const ir_pair sum = {f->state.at[RJ_PARTITION_SUM], f->state.at[RJ_PARTITION_SUM_LOW]};
    rj_factors factors = {
        .at = {[SHIFT] = f->state.at[RJ_PARTITION_SHIFT], [GAIN] = ir_add(b, sum.high, sum.low)}};
    if (divides(&f->context))
        return factors;
    ir_value one = ir_like(sum.high, 1);
    ir_value gain = ir_div(b, one, factors.at[GAIN]);
    ir_value held = ir_resize(b, ir_resize(b, gain, bits, true), 64, true);
    ir_value rest = ir_mul_add(b, ir_neg(b, held), sum.high, one);
    rest = ir_mul_add(b, ir_neg(b, held), sum.low, rest);
    factors.at[GAIN] = held;
    if (rj_dtypes[f->result].bytes > 2)
        factors.at[GAIN_LOW] = ir_mul(b, rest, gain);
    return factors;
}

static ir_value softmax(const rj_tally_context *c, const rj_write_vector *v, int bits) {
    (void)bits;
    ir_builder *b = c->b;
    const ir_value *factors = v->factors.at;
    ir_value term = v->terms ? v->terms : rj_partition_term(c, factors[SHIFT], v->sample);
    if (divides(c))
        return ir_div(b, term, factors[GAIN]);
    if (!factors[GAIN_LOW])
        return ir_mul(b, term, factors[GAIN]);
    return ir_mul_add(b, term, factors[GAIN], ir_mul(b, term, factors[GAIN_LOW]));
}

static rj_factors log_softmax_factors(const rj_finisher *f, int bits) {
    (void)bits;
    ir_value shift = f->state.at[RJ_PARTITION_SHIFT];
    return (rj_factors){.at = {[LESS_HALF_SHIFT] = ir_mul(f->b, shift, ir_like(shift, -0.5)),
                               [LESS_LOG] = ir_neg(f->b, rj_partition_log(&f->context, f->state))}};
}

/* Half of x - shift cannot overflow. */
static ir_value log_softmax(const rj_tally_context *c, const rj_write_vector *v, int bits) {
    ir_builder *b = c->b;
    const ir_value *factors = v->factors.at;
    ir_value x = rj_logits(c, v->sample.elements);
    ir_value scale = ir_resize(b, ir_add(b, c->rate->scale, c->rate->scale), bits, true);
    ir_value half = ir_mul_add(b, x, ir_like(x, 0.5), factors[LESS_HALF_SHIFT]);
    return ir_mul_add(b, half, ir_splat(b, scale, c->width), factors[LESS_LOG]);
}

const rj_formula rj_softmax_formula = {softmax_factors, softmax};
const rj_formula rj_log_softmax_formula = {log_softmax_factors, log_softmax};
