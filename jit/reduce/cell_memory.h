/* States in memory. A cell's fields lie end to end, and a strip's cells follow one another. */
#ifndef RJ_JIT_REDUCE_CELL_MEMORY_H
#define RJ_JIT_REDUCE_CELL_MEMORY_H

#include "jit/tallies/tally.h"

/* `model` is any bundle of states; only its fields' types are read. */
int64_t rj_cell_bytes(const rj_bundle *model);
void rj_load_cell(ir_builder *b, const rj_bundle *model, ir_value pointer, rj_bundle *states);
void rj_store_cell(ir_builder *b, const rj_bundle *states, ir_value pointer);

/* Emits `name`.merge(state, later, count), which merges cells of `later` into those of `state`.
 * The builder stays where it was. */
ir_value rj_emit_merge(ir_builder *b, const rj_reduce_schedule *schedule, const rj_bundle *model,
                       const char *name);

#endif
