#ifndef RJ_JIT_REDUCE_STEPS_H
#define RJ_JIT_REDUCE_STEPS_H

#include "jit/reduce/emitter.h"

/* Reads a block once, into the accumulators of `tallies`, and folds them into `totals`.
 * `adjustments` is NULL if they take none. */
void rj_emit_steps(const rj_reduce_emitter *emitter, const rj_block_view *view,
                   rj_tally_set tallies, const rj_cells *adjustments, rj_cells *totals);

/* One vector of `lanes`, from the panel at `input`. */
ir_value rj_load_lanes(const rj_reduce_emitter *emitter, const rj_lanes *lanes, rj_packing packing,
                       int vector, ir_value input);

/* Whether `fields`, whose lanes all belong to one output, settle its result. */
ir_value rj_is_settled(const rj_reduce_emitter *emitter, rj_tally tally, rj_fields fields);

#endif
