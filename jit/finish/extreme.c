/* An extreme is its tally's value, but for slices with nothing left, and for an initial value. */
#include "jit/finish/extreme.h"

#include "jit/ir/convert.h"

#include <math.h>

static ir_value constant_mask(const rj_finisher *f, bool value) {
    return ir_constant_bits(rj_integers(&f->context, 1), value);
}

/* Where it matters, the numerics keep a count: see shape/plan/numerics.c. */
static ir_value is_empty(const rj_finisher *f) {
    const rj_numerics *numerics = f->context.numerics;
    if (!numerics->masks || !rj_keeps(numerics, RJ_TALLY_COUNT))
        return constant_mask(f, numerics->max_count == 0);
    ir_value count = rj_integer_sum_low(f->states->of[RJ_TALLY_COUNT]);
    return ir_equal(f->b, count, ir_like(count, 0));
}

static ir_value is_nan(const rj_finisher *f, ir_value x) {
    if (ir_is_float(x))
        return ir_is_nan(f->b, x);
    return f->recipe->is_of_times ? rj_is_nat(f->b, x) : constant_mask(f, false);
}

/* The two compare in the type of an integer result, unless that is yet to be scaled, or else as
 * f64s. */
static rj_result with_initial(const rj_finisher *f, rj_result best) {
    ir_builder *b = f->b;
    const bool is_whole = rj_is_integer(f->result) && f->recipe->coeff == 0;
    const bool is_signed = !is_whole || rj_dtypes[f->result].is_signed;
    ir_value x = ir_encode(b, best.value, best.is_signed, is_whole ? f->result : RJ_F64);
    ir_value initial = is_whole ? rj_initial_whole(f) : rj_initial_real(f);

    const bool is_max = f->context.tally == RJ_TALLY_MAX;
    ir_value wins = (is_signed ? ir_less : ir_below)(b, is_max ? x : initial, is_max ? initial : x);
    /* NaN beats every number, or loses to every one if it is skipped. */
    ir_value winner = f->recipe->skip_nan ? best.value : initial;
    ir_value loser = f->recipe->skip_nan ? initial : best.value;
    wins = ir_and(b, ir_or(b, wins, is_nan(f, winner)), ir_not(b, is_nan(f, loser)));
    return (rj_result){ir_select(b, ir_or(b, wins, is_empty(f)), initial, x), is_signed};
}

rj_result rj_finish_extreme(const rj_finisher *f) {
    rj_result best = {rj_extreme_value(&f->context, f->state),
                      rj_dtypes[f->context.dtype].is_signed &&
                          f->context.tally != RJ_TALLY_ABS_MAX};
    if (f->has_initial)
        return with_initial(f, best);
    if (f->recipe->is_of_times)
        best.value = ir_select(f->b, is_empty(f), ir_bits_like(best.value, INT64_MIN), best.value);
    else if (f->context.numerics->masks && ir_is_float(best.value))
        best.value = rj_unless(f->b, is_empty(f), best.value, NAN);
    return best;
}
