/* The emitter of copies: tile and broadcast. */
#ifndef RJ_JIT_COPY_COPY_H
#define RJ_JIT_COPY_COPY_H

#include "jit/entries/entries.h"
#include "shape/schedule/schedule.h"

/* Takes a schedule with at least one unit. */
rj_entries rj_emit_copy(ir_builder *b, const rj_schedule *schedule, const char *name);

#endif
