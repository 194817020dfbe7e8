/* One group's block, from its first element to its states. */
#ifndef RJ_JIT_REDUCE_BLOCK_H
#define RJ_JIT_REDUCE_BLOCK_H

#include "jit/reduce/emitter.h"

/* Reads one group's block, as often as its tallies need, and gives its states. */
void rj_emit_block(const rj_reduce_emitter *e, const rj_block_view *view, rj_cells *states);

/* The adjustments of the block's first look. `previews` is room for the totals of a preview. */
void rj_choose_adjustments(const rj_reduce_emitter *e, const rj_block_view *view,
                           rj_cells *previews, rj_cells *adjustments);

#endif
