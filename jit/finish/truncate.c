/* Integer data have exact sums, of which the low 64 bits are enough to check a guess: the guess is
 * close, so the two sides of the equation below differ by far less than 2^63.
 *
 *   result^power * divisor = squares - rest^2 / count
 *
 * The power is 1 for var, and 2 for std and l2. `squares` and `rest` add up (x - k)^2 and x - k,
 * where k is the truncated mean; for l2, both k and `rest` are 0, and the divisor is 1. Take the
 * variance of 0, 0, 2, 2: k is 1, `squares` 4 and `rest` 0, so a guess of 1 leaves nothing over. */
#include "jit/finish/truncate.h"

#include "jit/finish/integer_mean.h"
#include "jit/ir/convert.h"
#include "jit/ir/elementary.h"
#include "jit/tallies/tallies.h"

/* Of an estimate, relative to itself: what docs/numerics.md allows a variance; and how far it may
 * be moved to a whole number, which is well within the tightest bound of any variance. */
static const double allowed_error = 0x1p-36;
static const double margin = 0x1p-42;

typedef struct {
    ir_builder *b;
    bool is_root;
    ir_value squares; /* i64s, wrapped */
    ir_value divisor;
    ir_value rest; /* f64s */
    ir_value count;
} equation;

static ir_value low_bits(const rj_tally_context *c, const rj_bundle *states, rj_tally tally) {
    return ir_resize(c->b, rj_integer_sum_low(states->of[tally]), 64, true);
}

static equation equation_of(const rj_tally_context *c, rj_stat stat, const rj_bundle *states,
                            ir_value count) {
    ir_builder *b = c->b;
    ir_value squares = low_bits(c, states, RJ_TALLY_INT_SQUARE_SUM);
    if (stat == RJ_L2)
        return (equation){b, true, squares, ir_like(squares, 1), ir_like(count, 0), count};

    ir_value n = ir_encode(b, count, true, RJ_I64);
    ir_value sum = low_bits(c, states, RJ_TALLY_INT_SUM);
    ir_value k = ir_resize(b, rj_truncated_mean(c, states->of[RJ_TALLY_INT_SUM], count), 64,
                           rj_dtypes[c->dtype].is_signed);
    ir_value rest = ir_sub(b, sum, ir_mul(b, k, n));
    ir_value divisor = ir_sub(b, n, ir_like(n, c->numerics->recipe->correction));
    return (equation){b,
                      stat == RJ_STD,
                      ir_sub(b, squares, ir_mul(b, k, ir_add(b, sum, rest))),
                      ir_max(b, divisor, ir_like(n, 0)),
                      ir_small_to_float(b, rest, 64),
                      count};
}

/* squares - guess^power * divisor, in f64s. */
static ir_value left_over(const equation *e, ir_value guess) {
    ir_builder *b = e->b;
    ir_value power = e->is_root ? ir_mul(b, guess, guess) : guess;
    return ir_to_float(b, ir_sub(b, e->squares, ir_mul(b, power, e->divisor)), true, 64);
}

/* How far the result lies above the guess. For a root, r^2 - g^2 is (r - g) (r + g). */
static ir_value shortfall(const equation *e, ir_value guess, ir_value estimate) {
    ir_builder *b = e->b;
    ir_value slope = ir_small_to_float(b, e->divisor, 64);
    if (e->is_root)
        slope = ir_mul(b, slope, ir_add(b, estimate, ir_to_float(b, guess, false, 64)));
    ir_value of_rest = ir_div(b, ir_mul(b, e->rest, e->rest), e->count);
    return ir_div(b, ir_sub(b, left_over(e, guess), of_rest), slope);
}

static ir_value is_too_high(const equation *e, ir_value guess) {
    return ir_pair_less(e->b, ir_two_product(e->b, left_over(e, guess), e->count),
                        ir_two_product(e->b, e->rest, e->rest));
}

/* From 2^52 on, an f64 is whole already. */
static ir_value nearest_whole(ir_builder *b, ir_value estimate) {
    ir_value limit = ir_like(estimate, 0x1p52);
    ir_value rounded = ir_sub(b, ir_add(b, estimate, limit), limit);
    return ir_select(b, ir_less(b, estimate, limit), rounded, estimate);
}

static ir_value is_within(ir_builder *b, ir_value gap, double share, ir_value estimate) {
    return ir_less(b, ir_abs(b, gap), ir_mul(b, estimate, ir_like(estimate, share)));
}

ir_value rj_truncate_squares(const rj_tally_context *c, rj_stat stat, const rj_bundle *states,
                             ir_value estimate, ir_value count) {
    ir_builder *b = c->b;
    ir_value nearest = nearest_whole(b, estimate);
    ir_value gap = ir_sub(b, nearest, estimate);

    /* With no exact sums, a variance that may be a whole number is taken to be one. */
    ir_value likely = stat == RJ_L2
                          ? estimate
                          : ir_select(b, is_within(b, gap, margin, estimate), nearest, estimate);
    likely = ir_encode(b, likely, true, RJ_U64);
    if (!rj_truncates_exactly(c->numerics->recipe, stat))
        return likely;

    const equation e = equation_of(c, stat, states, count);
    ir_value guess = ir_encode(b, nearest, true, RJ_U64);
    ir_value step = shortfall(&e, guess, estimate);
    guess = ir_add(b, guess, ir_encode(b, ir_round(b, step), true, RJ_I64));
    guess = ir_sub(b, guess, ir_resize(b, is_too_high(&e, guess), 64, false));

    /* The sums disagree with the estimate if there is no result, or if they come from a saved state
     * of version 1, which lacks them. A guess at the very top of u64 could wrap. */
    ir_value agrees = is_within(b, ir_add(b, gap, step), allowed_error, estimate);
    ir_value fits = ir_less(b, estimate, ir_like(estimate, 0x1.ffffffp63));
    return ir_select(b, ir_and(b, agrees, fits), guess, likely);
}
