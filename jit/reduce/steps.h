/* One look at a block: its steps, and then the fold. */
#ifndef RJ_JIT_REDUCE_STEPS_H
#define RJ_JIT_REDUCE_STEPS_H

#include "jit/reduce/emitter.h"

/* Reads a block once, into the accumulators of `tallies`, and folds them into `totals`.
 * `adjustments` is NULL if they take none. `resumes` is NULL, or an i1: whether this look goes on
 * from where the laps have left off. */
void rj_emit_steps(const rj_reduce_emitter *e, const rj_block_view *view, rj_tally_set tallies,
                   const rj_cells *adjustments, ir_value resumes, rj_cells *totals);

/* The whole steps that a block takes along one of its loops. */
ir_value rj_block_steps_along(const rj_reduce_emitter *e, const rj_block_view *view, int loop);

/* The whole laps of a block, and the steps from one of its streams to the next. */
typedef struct {
    ir_value count;
    ir_value gap;
} rj_laps;

rj_laps rj_laps_of(const rj_reduce_emitter *e, const rj_block_view *view, int loop);

/* Stores a group's adjustments, and its accumulators as they are before any step. Gives the bytes
 * that they take. */
int64_t rj_park_group(const rj_reduce_emitter *e, const rj_cells *adjustments, ir_value memory);
/* One group's part of a lap: a step at each of `rows` along the loop, one for each stream. Of
 * `adjustments`, which may be any group's, only the constants and the types are used. */
void rj_emit_lap_steps(const rj_reduce_emitter *e, const rj_block_view *view,
                       const rj_cells *adjustments, int loop, const ir_value *rows);

#endif
