/* Reads one unit to the states of its slices, for whichever kernel finishes them. Slices of one
 * block are read a group at a time, and no state leaves the registers. Longer ones go through the
 * `.chunk` and `.merge` entries, into memory. */
#ifndef RJ_JIT_REDUCE_UNIT_H
#define RJ_JIT_REDUCE_UNIT_H

#include "jit/entries/entries.h"
#include "jit/reduce/laps.h"
#include "jit/reduce/locate.h"

typedef struct {
    rj_reduce_emitter emitter;
    const rj_schedule *schedule;
    const char *name;
    rj_entries entries;
    rj_parked parked; /* of the box that is being emitted */
    rj_cells states;  /* of the block that was emitted last */
} rj_reduction;

void rj_reduction_begin(rj_reduction *r, ir_builder *b, const rj_schedule *schedule,
                        const char *name);
/* Begins an entry, and opens the nest there. */
ir_value rj_reduction_entry(rj_reduction *r, const char *suffix, const char *parameters);
/* Emits the entries for all units and for a range of them, and gives those that threads need. */
rj_entries rj_reduction_end(rj_reduction *r, rj_units_emitter emit_units, void *emitter);

/* A box is one block of a whole strip. */
rj_block_view rj_begin_box(rj_reduction *r, rj_addresses inputs, const rj_strip *strip,
                           ir_value unit, ir_value block);
/* Sets the states to those of one group's part of the box. */
rj_group rj_read_group(rj_reduction *r, const rj_block_view *box, const rj_strip *strip,
                       ir_value number);

/* For slices of many blocks. `function` is an entry for units. Gives the strip's states, in which
 * each group has rj_group_state_bytes. */
ir_value rj_read_long_unit(const rj_reduction *r, ir_value function, ir_value unit);
int64_t rj_group_state_bytes(const rj_reduction *r);
/* Of each unit. `call` is NULL in an exact kernel. */
ir_value rj_chunk_count(const rj_reduction *r, ir_value call);

#endif
