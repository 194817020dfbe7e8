/* From a schedule to IR. */
#ifndef RJ_JIT_ENTRIES_ENTRIES_H
#define RJ_JIT_ENTRIES_ENTRIES_H

#include "jit/ir/ir.h"
#include "shape/schedule/schedule.h"

/* The functions of rj_code, with internal linkage. Those that the schedule has no use for are
 * NULL. `function` has the kernel's name, and the others add a suffix to it. */
typedef struct {
    ir_value function;
    ir_value run_units;
    ir_value run_chunk;
    ir_value merge;
    ir_value finish;
    size_t state_size;
    int64_t state_cells;
} rj_entries;

/* All take a schedule with at least one unit. */
rj_entries rj_emit_reduction(ir_builder *b, const rj_schedule *schedule, const char *name);
rj_entries rj_emit_elementwise(ir_builder *b, const rj_schedule *schedule, const char *name);
rj_entries rj_emit_copy(ir_builder *b, const rj_schedule *schedule, const char *name);

#endif
