/* Wraps an emitter's units in the kernel's function, and in the entry that threads call. */
#include "jit/entries/entries.h"

#include <stdio.h>

#include "jit/ir/flow.h"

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

rj_entries rj_emit_nothing(ir_builder *b, const char *name) {
    ir_value function = ir_function_begin(b, name, "", "*inputs *outputs");
    ir_function_end(b);
    return (rj_entries){.at[RJ_ENTRY_FUNCTION] = function};
}
