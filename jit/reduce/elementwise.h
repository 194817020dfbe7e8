/* The emitter of an accumulator's merge and finish, which read states and no input. */
#ifndef RJ_JIT_REDUCE_ELEMENTWISE_H
#define RJ_JIT_REDUCE_ELEMENTWISE_H

#include "jit/entries/entries.h"
#include "shape/schedule/schedule.h"

/* Takes a schedule with at least one unit. */
rj_entries rj_emit_elementwise(ir_builder *b, const rj_schedule *schedule, const char *name);

#endif
