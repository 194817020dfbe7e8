/* From the keys at a quantile's two ranks to its result, in memory. */
#ifndef RJ_JIT_SELECT_RESULTS_H
#define RJ_JIT_SELECT_RESULTS_H

#include "jit/select/emitter.h"

/* Of slices that are neighbours along the schedule's kept loop. The keys are vectors, and the rest
 * may be scalars. */
typedef struct {
    ir_value lower;
    ir_value upper;
    ir_value weight;  /* as in rj_ranks */
    ir_value is_void; /* as in rj_presence */
} rj_neighbours;

/* Into the output of the quantile at that index, from an offset on. */
void rj_store_quantile(const rj_select_emitter *e, rj_neighbours found, ir_value outputs,
                       ir_value quantile, ir_value offset);

#endif
