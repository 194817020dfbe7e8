/* Loads a selection's elements, with their masks, into vectors whose lanes lie along one loop. */
#ifndef RJ_JIT_SELECT_LOADS_H
#define RJ_JIT_SELECT_LOADS_H

#include "jit/select/emitter.h"

typedef struct {
    const rj_loop_values *along;
    int lanes;
    const rj_loop_values *across; /* from one vector to the next */
    int vectors;                  /* a power of two */
} rj_tile;

void rj_load_tile(const rj_select_emitter *e, rj_addresses first, rj_tile tile, rj_sample *samples);

#endif
