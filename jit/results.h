/* Finishes states and stores the results; a batch's kernel stores the states themselves. `out` is
 * an i64: the group's offset in each output. */
#ifndef RJ_JIT_RESULTS_H
#define RJ_JIT_RESULTS_H

#include "jit/site.h"

typedef struct {
    ir_value at[RJ_MAX_OUTPUTS];
} rj_outputs;

rj_outputs rj_load_outputs(const rj_site *site, ir_value array);

void rj_store_results(const rj_site *site, const rj_cells *states, const rj_outputs *outputs,
                      ir_value out);
/* The same for a group's cells in memory, which have the types of `model`. */
void rj_store_results_from(const rj_site *site, const rj_bundle *model, ir_value state,
                           const rj_outputs *outputs, ir_value out);

#endif
