/* The emitter of reductions. */
#ifndef RJ_JIT_REDUCE_REDUCE_H
#define RJ_JIT_REDUCE_REDUCE_H

#include "jit/entries/entries.h"
#include "shape/schedule/schedule.h"

/* Takes a schedule with at least one unit. */
rj_entries rj_emit_reduction(ir_builder *b, const rj_schedule *schedule, const char *name);

#endif
