/* The second function of an exported kernel, which shares its work among the caller's threads. */
#ifndef RJ_JIT_EXPORT_PARALLEL_H
#define RJ_JIT_EXPORT_PARALLEL_H

#include "jit/entries/entries.h"

/* In both, `exact` is the plan's schedule, or NULL if the plan is flexible. */
size_t rj_parallel_scratch_size(const rj_plan *plan, const rj_schedule *exact);
ir_value rj_emit_parallel(ir_builder *b, const rj_plan *plan, const rj_schedule *exact,
                          const rj_entries *entries, const char *name);

#endif
