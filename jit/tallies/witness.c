/* any and all. Each looks for a witness, a nonzero or a zero, and leaves bits set once it has seen
 * one. */
#include "jit/tallies/tallies.h"

static rj_fields begin(const rj_scope *s) {
    return (rj_fields){{ir_constant(rj_integers(s, 8 * rj_dtypes[s->dtype].bytes), 0)}};
}

static rj_fields merge(const rj_scope *s, rj_fields x, rj_fields y) {
    return (rj_fields){{ir_or(s->b, x.at[0], y.at[0])}};
}

static rj_fields step(const rj_scope *s, rj_fields seen, rj_fields aim, rj_sample sample) {
    (void)aim;
    ir_builder *b = s->b;
    if (s->tally == RJ_TALLY_ANY)
        return merge(s, seen,
                     (rj_fields){{rj_unsigned_bits(s, rj_without_nan(s, sample.elements))}});
    ir_value x = rj_unsigned_bits(s, sample.elements);
    return merge(s, seen,
                 (rj_fields){{ir_resize(b, ir_equal(b, x, ir_like(x, 0)), ir_bits(x), true)}});
}

static ir_value settled(const rj_scope *s, rj_fields seen) {
    return ir_not(s->b, ir_equal(s->b, seen.at[0], ir_like(seen.at[0], 0)));
}

const rj_tally_builder rj_witness_builder = {
    .begin = begin, .step = step, .fold = merge, .merge = merge, .settled = settled};

ir_value rj_witness_truth(const rj_scope *s, rj_fields state) {
    ir_value found = settled(s, state);
    return ir_resize(s->b, s->tally == RJ_TALLY_ALL ? ir_not(s->b, found) : found, 8, false);
}
