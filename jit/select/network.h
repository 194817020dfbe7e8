/* Selects from many short slices at once, with a slice in each lane. */
#ifndef RJ_JIT_SELECT_NETWORK_H
#define RJ_JIT_SELECT_NETWORK_H

#include "jit/select/emitter.h"

/* An rj_units_emitter, for an rj_select_emitter. */
void rj_emit_network_units(void *emitter, ir_value function, ir_value begin, ir_value end);

#endif
