/* The tests by which a search stops early: see shape/schedule/reduce/early_stop.h. Each is an i1.
 */
#ifndef RJ_JIT_REDUCE_STOP_H
#define RJ_JIT_REDUCE_STOP_H

#include "jit/reduce/emitter.h"

/* An index is settled only if no better one can follow. So if the winning end of a slice comes last
 * in memory, its blocks are read from the last to the first. */
ir_value rj_reads_blocks_backward(const rj_reduce_emitter *e);

/* Whether the accumulators of the panel's chains settle its one output. */
ir_value rj_chains_are_settled(const rj_reduce_emitter *e, const rj_fields *chains);
/* Whether the states of a group, at the address `state`, settle all of its outputs. */
ir_value rj_group_is_settled(const rj_reduce_emitter *e, ir_value state);

#endif
