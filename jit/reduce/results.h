/* Finishes states and stores the results; a batch's kernel stores the states themselves. `out` is
 * an i64: the group's offset in each output. */
#ifndef RJ_JIT_REDUCE_RESULTS_H
#define RJ_JIT_REDUCE_RESULTS_H

#include "jit/reduce/emitter.h"

typedef struct {
    ir_value at[RJ_MAX_OUTPUTS];
} rj_outputs;

rj_outputs rj_load_outputs(const rj_reduce_emitter *e, ir_value array);

void rj_store_results(const rj_reduce_emitter *e, const rj_cells *states, const rj_outputs *outputs,
                      ir_value out);
/* The same for a group's cells in memory. */
void rj_store_results_from(const rj_reduce_emitter *e, ir_value state, const rj_outputs *outputs,
                           ir_value out);

#endif
