/* Wraps an emitter's units in the kernel's function, and in the entry that threads call. */
#include "jit/entries/entries.h"

#include "jit/entries/values.h"
#include "jit/ir/flow.h"

#include <stdio.h>

ir_value rj_entry_begin(ir_builder *b, const rj_schedule *schedule, const char *name,
                        const char *suffix, const char *parameters) {
    char all[64];
    (void)snprintf(all, sizeof all, "%s%s", parameters, schedule->variant ? " *call" : "");
    return ir_function_begin(b, name, suffix, all);
}

ir_value rj_call_of(const rj_schedule *schedule, ir_value entry) {
    return schedule->variant ? LLVMGetLastParam(entry) : NULL;
}

void rj_emit_unit_entries(ir_builder *b, const rj_schedule *schedule, const char *name,
                          bool are_shared, rj_units_emitter emit_units, void *emitter,
                          rj_entries *entries) {
    ir_value some = NULL;
    if (are_shared || schedule->variant) {
        some = rj_entry_begin(b, schedule, name, ".units", "*inputs *outputs begin end");
        emit_units(emitter, some, LLVMGetParam(some, 2), LLVMGetParam(some, 3));
        ir_function_end(b);
    }

    entries->at[RJ_ENTRY_UNITS] = some;
    if (schedule->variant)
        return;
    ir_value all = ir_function_begin(b, name, "", "*inputs *outputs");
    ir_value begin = ir_index(b, 0);
    ir_value end = ir_index(b, schedule->units);
    if (some)
        ir_call(b, some, (ir_value[]){LLVMGetParam(all, 0), LLVMGetParam(all, 1), begin, end});
    else
        emit_units(emitter, all, begin, end);
    ir_function_end(b);

    entries->at[RJ_ENTRY_FUNCTION] = all;
}

void rj_call_begin(ir_builder *b, const rj_plan *plan, const rj_tuning *tuning, ir_value call) {
    RJ_CALL_SET(b, call, most_streams, ir_index(b, RJ_MAX_STREAMS));
    if (plan->recipe.work == RJ_WORK_NORMALIZE)
        RJ_CALL_SET(b, call, bypass_bytes, ir_index(b, tuning->bypass_bytes));
}

static ir_value entry_or_null(ir_builder *b, const rj_entries *entries, rj_entry entry) {
    return entries->at[entry] ? entries->at[entry] : LLVMConstNull(ir_pointer_type(b));
}

void rj_call_set_entries(ir_builder *b, ir_value call, const rj_entries *entries) {
    RJ_CALL_SET(b, call, pieces.run_units, entry_or_null(b, entries, RJ_ENTRY_UNITS));
    if (entries->at[RJ_ENTRY_SCAN])
        RJ_CALL_SET(b, call, pieces.scan, entries->at[RJ_ENTRY_SCAN]);
    if (!entries->at[RJ_ENTRY_CHUNK])
        return;
    RJ_CALL_SET(b, call, pieces.run_chunk, entries->at[RJ_ENTRY_CHUNK]);
    RJ_CALL_SET(b, call, pieces.merge, entries->at[RJ_ENTRY_MERGE]);
    RJ_CALL_SET(b, call, pieces.finish, entry_or_null(b, entries, RJ_ENTRY_FINISH));
    RJ_CALL_SET(b, call, pieces.is_settled, entry_or_null(b, entries, RJ_ENTRY_SETTLED));
    RJ_CALL_SET(b, call, pieces.write, entry_or_null(b, entries, RJ_ENTRY_WRITE));
}

rj_entries rj_emit_nothing(ir_builder *b, const char *name) {
    ir_value function = ir_function_begin(b, name, "", "*inputs *outputs");
    ir_function_end(b);
    return (rj_entries){.at[RJ_ENTRY_FUNCTION] = function};
}
