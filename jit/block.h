#ifndef RJ_JIT_BLOCK_H
#define RJ_JIT_BLOCK_H

#include "jit/site.h"

/* Reads one group's block, as often as its tallies need, and gives its states. */
void rj_emit_block(const rj_site *site, const rj_place *place, rj_cells *states);

#endif
