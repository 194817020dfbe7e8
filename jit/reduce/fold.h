/* Moves fields between chains, with a lane for each of the panel's, and cells, with a lane for each
 * of its outputs. */
#ifndef RJ_JIT_REDUCE_FOLD_H
#define RJ_JIT_REDUCE_FOLD_H

#include "jit/tallies/tallies.h"

/* Folds one tally's accumulators, as a tree of constant shuffles. Many outputs fold side by side,
 * so that short rows come out transposed. */
void rj_fold_chains(ir_builder *b, const rj_reduce_schedule *schedule, rj_tally tally,
                    const rj_fields *chains, rj_fields *cells);

/* The fields of `cells` in the lanes of one chain. */
rj_fields rj_broadcast_to_chain(ir_builder *b, const rj_reduce_schedule *schedule,
                                const rj_fields *cells, int chain);

/* `yes` in the lanes of `mask`, and `no` in the others. */
rj_fields rj_blend(ir_builder *b, const int64_t *mask, int width, rj_fields yes, rj_fields no);

#endif
