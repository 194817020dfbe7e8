/* Integer sums of x, |x|, x^2 or a flag. They add in the narrowest lanes that cannot overflow
 * within a block, and widen only to fold. A state has up to 128 bits, as two limbs. */
#include "jit/ir/convert.h"
#include "jit/ir/vector.h"
#include "jit/tallies/tallies.h"
#include "shape/base/arith.h"

/* A sum that splits has a second accumulator. For 16-bit lanes it adds each term's upper byte,
 * which cannot overflow in 256 steps; the first wraps, and so only has to supply the lower bytes'
 * sum. */
enum { LOW = RJ_INTEGER_LOW, HIGH = RJ_INTEGER_HIGH, UPPER_HALVES = HIGH, BIASES };

static const rj_integer_sum *sum_of(const rj_tally_context *c) {
    return &c->numerics->integers[c->tally];
}

/* Squares that are joined in pairs. Those of bytes need no split in 32 bits. A u16 is no i16, but
 * y = x - 2^15 is, and x^2 = y^2 + 2^16 (y + 2^14): the second term goes into an accumulator of its
 * own. */

static rj_fields begin_pairs(const rj_tally_context *c) {
    ir_value zero = ir_constant(LLVMVectorType(ir_int_type(c->b, 32), (unsigned)c->width / 2), 0);
    return (rj_fields){{[LOW] = zero,
                        [UPPER_HALVES] = rj_dtypes[c->dtype].bytes == 2 ? zero : NULL,
                        [BIASES] = c->dtype == RJ_U16 ? zero : NULL}};
}

static rj_fields terms_of_pairs(const rj_tally_context *c, ir_value elements) {
    ir_builder *b = c->b;
    ir_value y = ir_resize(b, elements, 16, rj_dtypes[c->dtype].is_signed);
    if (c->dtype == RJ_U16)
        y = ir_xor(b, y, ir_like(y, INT16_MIN));
    ir_value squares = ir_dot_pairs(b, y, y);
    ir_value biases = ir_dot_pairs(b, y, ir_opaque(b, ir_like(y, 1)));
    return (rj_fields){{[LOW] = squares,
                        [UPPER_HALVES] = ir_shift_right(b, squares, 16, false),
                        [BIASES] = ir_add(b, biases, ir_like(biases, 1 << 15))}};
}

/* Every other sum */

static rj_fields begin(const rj_tally_context *c) {
    if (rj_joined_lanes(c) > 1)
        return begin_pairs(c);
    ir_value zero = ir_constant(rj_integers(c, sum_of(c)->lane_bits), 0);
    return (rj_fields){{[LOW] = zero, [UPPER_HALVES] = sum_of(c)->splits ? zero : NULL}};
}

static rj_fields count_where(const rj_tally_context *c, rj_fields sums, ir_value flags) {
    ir_builder *b = c->b;
    ir_value count = sums.at[LOW];
    /* One masked addition; LLVM would make a vector of the mask first. */
    if (b->tuning->has_masks)
        return (rj_fields){
            {[LOW] =
                 ir_select(b, flags, ir_add(b, count, ir_opaque(b, ir_like(count, 1))), count)}};
    return (rj_fields){{[LOW] = ir_add(b, count, ir_resize(b, flags, ir_bits(count), false))}};
}

static ir_value is_nonzero(const rj_tally_context *c, ir_value x) {
    x = ir_is_float(x) ? x : rj_unsigned_bits(c, x);
    return ir_unequal(c->b, x, ir_like(x, 0));
}

static ir_value term_of(const rj_tally_context *c, ir_value elements) {
    ir_builder *b = c->b;
    const int bits = sum_of(c)->lane_bits;
    const bool is_signed = rj_dtypes[c->dtype].is_signed;
    ir_value x = ir_decode(b, elements, c->dtype);
    if (c->tally == RJ_TALLY_INT_ABS_SUM)
        return ir_resize(b, is_signed ? ir_abs(b, x) : x, bits, false);
    x = ir_resize(b, x, bits, is_signed);
    if (c->tally != RJ_TALLY_INT_SQUARE_SUM || c->dtype == RJ_BOOL)
        return x;
    /* LLVM would multiply a second time to get the upper half. */
    return sum_of(c)->splits ? ir_opaque(b, ir_mul(b, x, x)) : ir_mul(b, x, x);
}

/* The weights are integers too, and the product wraps as the result does. */
static ir_value weighted(const rj_tally_context *c, ir_value term, ir_value weights) {
    const rj_dtype dtype = c->numerics->recipe->weight_dtype;
    return ir_mul(c->b, term,
                  ir_resize(c->b, ir_decode(c->b, weights, dtype), ir_bits(term),
                            rj_dtypes[dtype].is_signed));
}

static rj_fields step(const rj_tally_context *c, rj_fields sums, rj_fields adjustment,
                      rj_sample sample) {
    (void)adjustment;
    if (c->tally == RJ_TALLY_COUNT)
        return count_where(c, sums, ir_not(c->b, rj_is_left_out(c, sample)));
    ir_value elements = rj_used_elements(c, sample);
    if (c->tally == RJ_TALLY_NONZERO)
        return count_where(c, sums, is_nonzero(c, elements));
    if (rj_joined_lanes(c) > 1)
        return rj_add_fields(c, sums, terms_of_pairs(c, elements));
    ir_value term = term_of(c, elements);
    if (sample.weights)
        term = weighted(c, term, sample.weights);
    const rj_fields terms = {
        {[LOW] = term,
         [UPPER_HALVES] = sum_of(c)->splits
                              ? ir_shift_right(c->b, term, ir_bits(term) / 2, sum_of(c)->is_signed)
                              : NULL}};
    return rj_add_fields(c, sums, terms);
}

/* The sums of a chain in lanes of `bits`, with the carries that a split has kept. */
static ir_value widen(const rj_tally_context *c, rj_fields sums, int bits) {
    ir_builder *b = c->b;
    const bool is_signed = sum_of(c)->is_signed;
    ir_value upper = sums.at[UPPER_HALVES];
    if (!upper)
        return ir_resize(b, sums.at[LOW], bits, is_signed);
    const int half = ir_bits(upper) / 2;
    ir_value lower = ir_sub(b, sums.at[LOW], ir_shift_left(b, upper, half));
    if (sums.at[BIASES])
        upper = ir_add(b, upper, sums.at[BIASES]);
    return ir_add(b, ir_shift_left(b, ir_resize(b, upper, bits, is_signed), half),
                  ir_resize(b, lower, bits, false));
}

static rj_fields close(const rj_tally_context *c, rj_fields sums, ir_value indices) {
    (void)indices;
    const int bits = c->schedule->integer_fold_bits[c->tally];
    if (sum_of(c)->lane_bits == bits && rj_joined_lanes(c) == 1)
        return sums;
    return (rj_fields){{[LOW] = rj_unjoin(c, widen(c, sums, bits), 0)}};
}

static ir_value carry(ir_builder *b, ir_value sum, ir_value addend) {
    return ir_resize(b, ir_below(b, sum, addend), 64, false);
}

static rj_fields flush(const rj_tally_context *c, const rj_block *block) {
    ir_builder *b = c->b;
    const rj_integer_sum *sum = sum_of(c);
    const rj_fields totals = block->totals->of[c->tally];
    ir_value low = ir_resize(b, totals.at[LOW], (int)rj_min(sum->state_bits, 64), sum->is_signed);
    if (sum->state_bits <= 64)
        return (rj_fields){{[LOW] = low}};
    /* Narrower lanes stay split only in a block of one element, which cannot carry. */
    ir_value upper = sum->lane_bits == 64 ? totals.at[UPPER_HALVES] : NULL;
    ir_value high = upper            ? ir_add(b, ir_shift_right(b, upper, 32, sum->is_signed),
                                              carry(b, low, ir_shift_left(b, upper, 32)))
                    : sum->is_signed ? ir_shift_right(b, low, 63, true)
                                     : ir_like(low, 0);
    return (rj_fields){{[LOW] = low, [HIGH] = high}};
}

static rj_fields merge(const rj_tally_context *c, rj_fields x, rj_fields y) {
    rj_fields sum = rj_add_fields(c, x, y);
    if (sum.at[HIGH])
        sum.at[HIGH] = ir_add(c->b, sum.at[HIGH], carry(c->b, sum.at[LOW], x.at[LOW]));
    return sum;
}

const rj_tally_builder rj_integer_sum_builder = {.begin = begin,
                                                 .step = step,
                                                 .close = close,
                                                 .fold = rj_add_fields,
                                                 .flush = flush,
                                                 .merge = merge};

ir_value rj_integer_sum_low(rj_fields state) {
    return state.at[LOW];
}

ir_value rj_integer_sum_real(const rj_tally_context *c, rj_tally tally, rj_fields state, int bits) {
    ir_builder *b = c->b;
    ir_value low = state.at[LOW];
    if (c->numerics->integers[tally].is_small)
        return ir_small_to_float(b, low, bits);
    if (!state.at[HIGH])
        return ir_to_float(b, low, true, bits);
    /* With the low limb read as signed, a small negative sum does not cancel. */
    ir_value high = ir_add(b, state.at[HIGH], ir_shift_right(b, low, 63, false));
    ir_value real = ir_small_to_float(b, high, 64);
    real = ir_mul_add(b, real, ir_like(real, 0x1p64), ir_to_float(b, low, true, 64));
    return ir_resize(b, real, bits, true);
}

ir_value rj_block_count(const rj_tally_context *c, const rj_block *block, int bits) {
    ir_builder *b = c->b;
    if (c->numerics->weighs)
        return block->totals->of[RJ_TALLY_WEIGHT_SUM].at[RJ_SUM_HIGH];
    if (rj_drops(c->numerics))
        return ir_small_to_float(
            b, ir_resize(b, block->totals->of[RJ_TALLY_COUNT].at[LOW], 32, false), bits);
    return ir_splat(b, LLVMBuildSIToFP(b->builder, block->count, ir_float_type(b, bits), "count"),
                    c->width);
}
