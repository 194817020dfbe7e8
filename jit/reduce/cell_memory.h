/* States in memory, between blocks and between threads. Each cell has the schedule's `cell_layout`,
 * and a strip's cells follow one another. */
#ifndef RJ_JIT_REDUCE_CELL_MEMORY_H
#define RJ_JIT_REDUCE_CELL_MEMORY_H

#include "jit/tallies/tallies.h"

/* The type of `width` outputs of one array. */
ir_type rj_state_type(ir_builder *b, const rj_state_array *array, int width);

/* Where an array starts among an accumulator's `states`. `array` is laid out for RJ_STATE_LANES
 * outputs, and `outputs` is an i64. */
ir_value rj_state_array_at(ir_builder *b, ir_value states, const rj_state_array *array,
                           ir_value outputs);

void rj_load_cell(ir_builder *b, const rj_reduce_schedule *schedule, ir_value pointer,
                  rj_bundle *states);
void rj_store_cell(ir_builder *b, const rj_reduce_schedule *schedule, const rj_bundle *states,
                   ir_value pointer);

/* Emits `name`.merge(state, later, count), which merges cells of `later` into those of `state`.
 * The builder stays where it was. */
ir_value rj_emit_merge(ir_builder *b, const rj_reduce_schedule *schedule, const char *name);

#endif
