/* One group's block, from its first element to its states. */
#ifndef RJ_JIT_REDUCE_BLOCK_H
#define RJ_JIT_REDUCE_BLOCK_H

#include "jit/reduce/emitter.h"

/* Reads one group's block, as often as its tallies need, and gives its states. */
void rj_emit_block(const rj_reduce_emitter *e, const rj_block_view *view, rj_cells *states);

#endif
