/* What a strip holds on the stack between its two walks: an array for each factor, and one for
 * each statistic that is asked for. */
#ifndef RJ_JIT_NORMALIZE_HELD_H
#define RJ_JIT_NORMALIZE_HELD_H

#include "jit/normalize/box.h"

/* Finishes one cell of a group, which is `cell` as an i64, and holds its factors. */
void rj_hold_factors(rj_normalize_emitter *n, const rj_bundle *states, const rj_strip *strip,
                     rj_group group, ir_value cell);

/* Copies the statistics of the box's slices to their outputs. A group cannot store its own: in
 * place, its lanes in the next strip may have read what that one has written. */
void rj_write_stats(const rj_normalize_emitter *n, const rj_write_box *box);

#endif
