/* From a plan to the functions of its kernel, by the emitter for its kind of work. */
#ifndef RJ_JIT_EMIT_H
#define RJ_JIT_EMIT_H

#include "jit/entries/entries.h"

rj_entries rj_emit_exact(ir_builder *b, const rj_schedule *schedule, const char *name);

/* Schedules each variant in turn, in `room`. */
rj_entries rj_emit_flexible(ir_builder *b, const rj_plan *plan, const rj_tuning *tuning,
                            const char *name, rj_schedule *room);

#endif
