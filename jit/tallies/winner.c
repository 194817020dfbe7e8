/* argmin and argmax. The lower rank wins a tie. A rank is the flat index, or its negative if the
 * last index is to win; within a block it is relative, and so fits narrow lanes. */
#include "jit/convert.h"
#include "jit/tallies/key.h"
#include "jit/tallies/tallies.h"
#include "jit/vector.h"

enum { BEST, RANK };

static bool is_max(const rj_scope *s) {
    return s->tally == RJ_TALLY_ARGMAX;
}

/* Either way between an index and a rank. */
static ir_value flip(const rj_scope *s, ir_value index) {
    return s->method->recipe->last_index ? ir_neg(s->b, index) : index;
}

/* NaN beats every number, or loses to every one if it is skipped. */
static ir_value beats(const rj_scope *s, ir_value x, ir_value y) {
    ir_builder *b = s->b;
    ir_value low = is_max(s) ? y : x;
    ir_value high = is_max(s) ? x : y;
    if (!ir_is_float(x))
        return rj_dtypes[s->dtype].is_signed ? ir_less(b, low, high) : ir_below(b, low, high);
    ir_value must_be_number = s->method->skips ? x : y;
    return ir_and(b, LLVMBuildFCmp(b->builder, LLVMRealULT, low, high, ""),
                  LLVMBuildFCmp(b->builder, LLVMRealORD, must_be_number, must_be_number, ""));
}

static rj_fields choose(const rj_scope *s, rj_fields held, rj_fields rival, rj_order order) {
    ir_builder *b = s->b;
    ir_value wins = beats(s, rival.at[BEST], held.at[BEST]);
    ir_value loses = beats(s, held.at[BEST], rival.at[BEST]);
    ir_value takes = wins;
    if (order == RJ_ORDER_FALLING)
        takes = ir_not(b, loses);
    if (order == RJ_ORDER_MIXED)
        takes =
            ir_or(b, wins, ir_and(b, ir_not(b, loses), ir_less(b, rival.at[RANK], held.at[RANK])));
    return (rj_fields){{[BEST] = ir_select(b, takes, rival.at[BEST], held.at[BEST]),
                        [RANK] = ir_select(b, takes, rival.at[RANK], held.at[RANK])}};
}

/* If nothing beats the weakest value, the first step holds it, and that has rank 0. */
static rj_fields begin(const rj_scope *s) {
    const bool starts_from_nan = rj_has_keys(s) && s->method->skips;
    return (rj_fields){
        {[BEST] = starts_from_nan ? rj_tying_key_of_nan(s, is_max(s)) : rj_weakest(s, is_max(s)),
         [RANK] = ir_constant(rj_integers(s, s->nest->position_bits), 0)}};
}

static rj_fields step(const rj_scope *s, rj_fields held, rj_fields aim, rj_sample sample) {
    (void)aim;
    ir_value rank = ir_resize(s->b, flip(s, sample.position), s->nest->position_bits, true);
    const rj_fields rival = {{[BEST] = rj_has_keys(s)
                                           ? rj_tying_key_of(s, sample.elements, is_max(s))
                                           : ir_decode(s->b, sample.elements, s->dtype),
                              [RANK] = ir_splat(s->b, rank, s->width)}};
    return choose(s, held, rival, s->nest->order);
}

static rj_fields close(const rj_scope *s, rj_fields held, ir_value indices) {
    held.at[RANK] = ir_add(s->b, held.at[RANK],
                           ir_resize(s->b, flip(s, indices), s->nest->position_bits, true));
    return held;
}

static rj_fields merge(const rj_scope *s, rj_fields x, rj_fields y) {
    return choose(s, x, y, RJ_ORDER_MIXED);
}

static rj_fields move(const rj_scope *s, rj_fields state, ir_value offset) {
    const int bits = s->method->max_count <= INT32_MAX ? 32 : 64;
    ir_value first = ir_resize(s->b, flip(s, offset), bits, true);
    state.at[RANK] =
        ir_add(s->b, ir_resize(s->b, state.at[RANK], bits, true), ir_splat(s->b, first, s->width));
    return state;
}

static rj_fields flush(const rj_scope *s, const rj_block *block) {
    return move(s, block->totals->of[s->tally], block->index);
}

const rj_tally_builder rj_winner_builder = {.begin = begin,
                                            .step = step,
                                            .close = close,
                                            .fold = merge,
                                            .flush = flush,
                                            .merge = merge,
                                            .move = move};

ir_value rj_winner_index(const rj_scope *s, rj_fields state) {
    ir_value index = flip(s, state.at[RANK]);
    if (!s->method->skips)
        return index;
    ir_value nothing = rj_has_keys(s)
                           ? ir_equal(s->b, state.at[BEST], rj_tying_key_of_nan(s, is_max(s)))
                           : ir_is_nan(s->b, state.at[BEST]);
    return ir_select(s->b, nothing, ir_like(index, -1), index);
}
