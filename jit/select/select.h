/* The emitter of medians and quantiles. */
#ifndef RJ_JIT_SELECT_SELECT_H
#define RJ_JIT_SELECT_SELECT_H

#include "jit/entries/entries.h"
#include "jit/entries/values.h"

rj_entries rj_emit_selection(ir_builder *b, const rj_schedule *schedule, const char *name);

/* For a flexible kernel's `.measure`: whether a variant serves the call, and the call's pieces. */
ir_value rj_selection_serves(ir_builder *b, const rj_schedule *schedule,
                             const rj_plan_values *values);
void rj_cut_selection(ir_builder *b, const rj_schedule *schedule, const rj_plan_values *values,
                      ir_value call);

#endif
