/* any and all. any looks for an element that is not 0, and all for one that is. A lane has bits set
 * once it has found one, and then nothing can change its result. */
#include "jit/tallies/tallies.h"

static rj_fields begin(const rj_tally_context *c) {
    return (rj_fields){{ir_constant(rj_integers(c, 8 * rj_dtypes[c->dtype].bytes), 0)}};
}

static rj_fields merge(const rj_tally_context *c, rj_fields x, rj_fields y) {
    return (rj_fields){{ir_or(c->b, x.at[0], y.at[0])}};
}

static rj_fields step(const rj_tally_context *c, rj_fields seen, rj_fields adjustment,
                      rj_sample sample) {
    (void)adjustment;
    ir_builder *b = c->b;
    if (c->tally == RJ_TALLY_ANY)
        return merge(c, seen, (rj_fields){{rj_unsigned_bits(c, rj_used_elements(c, sample))}});
    ir_value x = rj_unsigned_bits(c, sample.elements);
    ir_value found = ir_resize(b, ir_equal(b, x, ir_like(x, 0)), ir_bits(x), true);
    return merge(c, seen, (rj_fields){{rj_unless(b, sample.masked, found, 0)}});
}

static ir_value settled(const rj_tally_context *c, rj_fields seen) {
    return ir_unequal(c->b, seen.at[0], ir_like(seen.at[0], 0));
}

const rj_tally_builder rj_any_all_builder = {
    .begin = begin, .step = step, .fold = merge, .merge = merge, .settled = settled};

ir_value rj_any_all_truth(const rj_tally_context *c, rj_fields state) {
    ir_value found = settled(c, state);
    return ir_resize(c->b, c->tally == RJ_TALLY_ALL ? ir_not(c->b, found) : found, 8, false);
}
