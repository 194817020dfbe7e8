/* A selection's entries. A scan that is given no workspace makes one on the stack. */
#include "jit/select/select.h"

#include "jit/ir/record.h"
#include "jit/select/network.h"
#include "jit/select/scan.h"

typedef struct {
    rj_select_emitter *emitter;
    ir_value scan;
} scan_on_stack;

static void emit_scan_units(void *argument, ir_value function, ir_value begin, ir_value end) {
    const scan_on_stack *work = argument;
    ir_builder *b = work->emitter->b;
    ir_value workspace = ir_stack_buffer(b, sizeof(rj_workspace), "workspace");
    IR_SET(b, workspace, rj_workspace, start, ir_stack_buffer(b, RJ_STACK_KEY_BYTES, "keys"));
    IR_SET(b, workspace, rj_workspace, bytes, ir_index(b, RJ_STACK_KEY_BYTES));
    IR_SET(b, workspace, rj_workspace, threads, ir_index(b, 1));
    ir_call(b, work->scan,
            (ir_value[]){LLVMGetParam(function, 0), LLVMGetParam(function, 1), begin, end,
                         workspace, rj_call_of(work->emitter->whole, function)});
}

rj_entries rj_emit_selection(ir_builder *b, const rj_schedule *schedule, const char *name) {
    rj_select_emitter e = {.b = b,
                           .name = name,
                           .whole = schedule,
                           .schedule = &schedule->select,
                           .plan = schedule->plan,
                           .recipe = &schedule->plan->recipe};
    const bool is_shared = schedule->max_threads > 1;
    rj_entries entries = {0};
    if (schedule->select.is_network) {
        rj_emit_unit_entries(b, schedule, name, is_shared, rj_emit_network_units, &e, &entries);
    } else {
        scan_on_stack work = {&e, rj_emit_scan(&e)};
        rj_emit_unit_entries(b, schedule, name, is_shared, emit_scan_units, &work, &entries);
        entries.at[RJ_ENTRY_SCAN] = work.scan;
    }
    return entries;
}

ir_value rj_selection_serves(ir_builder *b, const rj_schedule *schedule,
                             const rj_plan_values *values) {
    const rj_select_schedule *s = &schedule->select;
    ir_value suits = ir_constant_bits(ir_int_type(b, 1), true);
    if (s->is_network)
        suits = ir_below(b, ir_sub(b, values->count, ir_index(b, 1)), ir_index(b, s->most_count));
    if (s->slices == 1)
        return suits;
    return ir_and(b, suits,
                  ir_greater(b, values->loops[s->kept_loop].extent, ir_index(b, s->slices - 1)));
}

void rj_cut_selection(ir_builder *b, const rj_schedule *schedule, const rj_plan_values *values,
                      ir_value call) {
    const rj_select_schedule *s = &schedule->select;
    ir_value units = ir_index(b, 1);
    for (int i = 0; i < schedule->plan->loop_count; i++) {
        ir_value slices = ir_index(b, i == s->kept_loop ? s->slices : 1);
        if (!rj_is_reduced(&schedule->plan->loops[i]))
            units = ir_mul(b, units, ir_ceil_div(b, values->loops[i].extent, slices));
    }
    ir_value chunks = ir_div(b, values->count, ir_index(b, RJ_ELEMENTS_PER_CHUNK));
    RJ_CALL_SET(b, call, pieces.units, units);
    RJ_CALL_SET(b, call, pieces.chunks, ir_max(b, chunks, ir_index(b, 1)));
    RJ_CALL_SET(b, call, pieces.state_size, ir_index(b, 0));
    ir_value keys = ir_add(b, values->count, ir_index(b, 2 * RJ_PAD_KEYS));
    RJ_CALL_SET(b, call, pieces.workspace_size,
                ir_mul(b, keys, ir_index(b, rj_scratch_per_element(s))));
}
