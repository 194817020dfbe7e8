/* Finds the keys at a rank and at the next, in a list that lies in memory. */
#ifndef RJ_JIT_SELECT_QUICKSELECT_H
#define RJ_JIT_SELECT_QUICKSELECT_H

#include "jit/select/scans.h"

/* Emits the function. */
ir_value rj_emit_quickselect(rj_select_emitter *e);

/* Calls it, and gives the two keys. The second means nothing at the last rank. The list stays as it
 * is, unless `spare` is its own address. Each needs room for RJ_PAD_KEYS more than the count. A
 * list's `ahead` is read, and not moved on. */
rj_key_range rj_quickselect(const rj_select_emitter *e, ir_value function, rj_key_list list,
                            ir_value rank, ir_value spare);

/* Whether a round has kept so many of its keys that the next should try something else. */
ir_value rj_has_stalled(ir_builder *b, ir_value before, ir_value after);
/* The lower half of a range of two keys or more. */
rj_key_range rj_lower_half(ir_builder *b, rj_key_range range);

#endif
