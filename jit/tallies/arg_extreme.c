/* argmin and argmax. The lower rank wins a tie. A rank is the flat index, or its negative if the
 * last index is to win; within a block it is relative, and so fits narrow lanes. Where
 * elements may be masked, the highest rank of all stands for none. */
#include "jit/ir/convert.h"
#include "jit/ir/vector.h"
#include "jit/tallies/half_key.h"
#include "jit/tallies/tallies.h"

enum { BEST = RJ_ARG_BEST, RANK = RJ_ARG_RANK };

static bool is_max(const rj_tally_context *c) {
    return c->tally == RJ_TALLY_ARGMAX;
}

/* Either way between an index and a rank. */
static ir_value flip(const rj_tally_context *c, ir_value index) {
    return c->numerics->recipe->last_index ? ir_neg(c->b, index) : index;
}

static ir_value no_rank(ir_type type) {
    const int bits = (int)LLVMGetIntTypeWidth(LLVMGetElementType(type));
    return ir_constant_bits(type, INT64_MAX >> (64 - bits));
}

static ir_value is_none(ir_builder *b, ir_value rank) {
    return ir_equal(b, rank, no_rank(LLVMTypeOf(rank)));
}

/* rank + by, in the type of `by`. */
static ir_value add_to_rank(const rj_tally_context *c, ir_value rank, ir_value by) {
    ir_builder *b = c->b;
    ir_value sum = ir_add(b, ir_resize(b, rank, ir_bits(by), true), by);
    return c->numerics->masks ? ir_select(b, is_none(b, rank), no_rank(LLVMTypeOf(by)), sum) : sum;
}

/* NaN beats every number, or loses to every one if it is skipped. */
static ir_value beats(const rj_tally_context *c, ir_value x, ir_value y) {
    ir_builder *b = c->b;
    ir_value low = is_max(c) ? y : x;
    ir_value high = is_max(c) ? x : y;
    if (!ir_is_float(x))
        return rj_dtypes[c->dtype].is_signed ? ir_less(b, low, high) : ir_below(b, low, high);
    ir_value must_be_number = c->numerics->skips ? x : y;
    return ir_and(b, LLVMBuildFCmp(b->builder, LLVMRealULT, low, high, ""),
                  LLVMBuildFCmp(b->builder, LLVMRealORD, must_be_number, must_be_number, ""));
}

static rj_fields choose(const rj_tally_context *c, rj_fields held, rj_fields rival, rj_order order,
                        ir_value masked) {
    ir_builder *b = c->b;
    ir_value wins = beats(c, rival.at[BEST], held.at[BEST]);
    ir_value loses = beats(c, held.at[BEST], rival.at[BEST]);
    ir_value takes = wins;
    if (order == RJ_ORDER_FALLING)
        takes = ir_not(b, loses);
    if (order == RJ_ORDER_MIXED)
        takes =
            ir_or(b, wins, ir_and(b, ir_not(b, loses), ir_less(b, rival.at[RANK], held.at[RANK])));
    if (masked)
        takes = ir_and(b, takes, ir_not(b, masked));
    return (rj_fields){{[BEST] = ir_select(b, takes, rival.at[BEST], held.at[BEST]),
                        [RANK] = ir_select(b, takes, rival.at[RANK], held.at[RANK])}};
}

/* If nothing beats the weakest value, the first step holds it, and that has rank 0; unless it may
 * be masked. */
static rj_fields begin(const rj_tally_context *c) {
    const bool starts_from_nan = rj_has_keys(c) && c->numerics->skips;
    ir_type ranks = rj_integers(c, c->schedule->position_bits);
    return (rj_fields){
        {[BEST] = starts_from_nan ? rj_tying_key_of_nan(c, is_max(c)) : rj_weakest(c, is_max(c)),
         [RANK] = c->numerics->masks ? no_rank(ranks) : ir_constant(ranks, 0)}};
}

static rj_fields step(const rj_tally_context *c, rj_fields held, rj_fields adjustment,
                      rj_sample sample) {
    (void)adjustment;
    ir_value rank = ir_resize(c->b, flip(c, sample.position), c->schedule->position_bits, true);
    const rj_fields rival = {
        {[BEST] = rj_has_keys(c)
                      ? rj_tying_key_of(c, sample.elements, is_max(c))
                      : ir_decode(c->b, rj_time_key_of(c, sample.elements, is_max(c)), c->dtype),
         [RANK] = ir_splat(c->b, rank, c->width)}};
    return choose(c, held, rival, c->schedule->order, sample.masked);
}

static rj_fields close(const rj_tally_context *c, rj_fields held, ir_value indices) {
    held.at[RANK] = add_to_rank(
        c, held.at[RANK], ir_resize(c->b, flip(c, indices), c->schedule->position_bits, true));
    return held;
}

static rj_fields merge(const rj_tally_context *c, rj_fields x, rj_fields y) {
    return choose(c, x, y, RJ_ORDER_MIXED, NULL);
}

static rj_fields move(const rj_tally_context *c, rj_fields state, ir_value offset) {
    const int bits = c->numerics->index_bits;
    ir_value first = ir_resize(c->b, flip(c, offset), bits, true);
    state.at[RANK] = add_to_rank(c, state.at[RANK], ir_splat(c->b, first, c->width));
    return state;
}

static rj_fields flush(const rj_tally_context *c, const rj_block *block) {
    return move(c, block->totals->of[c->tally], block->index);
}

/* Of bools that are read in the order of their ranks. */
static ir_value settled(const rj_tally_context *c, rj_fields held) {
    return ir_equal(c->b, held.at[BEST], ir_like(held.at[BEST], is_max(c)));
}

const rj_tally_builder rj_arg_extreme_builder = {.begin = begin,
                                                 .step = step,
                                                 .close = close,
                                                 .fold = merge,
                                                 .flush = flush,
                                                 .merge = merge,
                                                 .settled = settled,
                                                 .move = move};

ir_value rj_arg_extreme_index(const rj_tally_context *c, rj_fields state) {
    ir_value index = flip(c, state.at[RANK]);
    if (c->numerics->masks)
        index = rj_unless(c->b, is_none(c->b, state.at[RANK]), index, -1);
    if (!c->numerics->skips)
        return index;
    ir_value nothing = rj_has_keys(c)
                           ? ir_equal(c->b, state.at[BEST], rj_tying_key_of_nan(c, is_max(c)))
                           : ir_is_nan(c->b, state.at[BEST]);
    return ir_select(c->b, nothing, ir_like(index, -1), index);
}
