/* Emits the laps that shape/schedule/reduce/streams.h describes. */
#ifndef RJ_JIT_REDUCE_LAPS_H
#define RJ_JIT_REDUCE_LAPS_H

#include "jit/reduce/locate.h"

/* Where the groups of a strip keep their accumulators. */
typedef struct {
    ir_value memory;
    int64_t group_bytes;
} rj_parked;

/* Does all of a box's first look but the rows that are left over. `room` is for the adjustments. */
rj_parked rj_emit_laps(const rj_reduce_emitter *e, const rj_block_view *box, const rj_strip *strip,
                       rj_cells *room);

#endif
