/* One look at a block: its steps, and then the fold. */
#ifndef RJ_JIT_REDUCE_STEPS_H
#define RJ_JIT_REDUCE_STEPS_H

#include "jit/reduce/emitter.h"

/* Reads a block once, into the accumulators of `tallies`, and folds them into `totals`.
 * `adjustments` is NULL if they take none. */
void rj_emit_steps(const rj_reduce_emitter *e, const rj_block_view *view, rj_tally_set tallies,
                   const rj_cells *adjustments, rj_cells *totals);

/* One vector of the input, from the panel that starts at the address `panel`. */
ir_value rj_load_elements(const rj_reduce_emitter *e, const rj_windows *windows, ir_value panel);

/* Whether `fields`, whose lanes all belong to one output, settle its result. */
ir_value rj_is_settled(const rj_reduce_emitter *e, rj_tally tally, rj_fields fields);

#endif
