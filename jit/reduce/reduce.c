/* Reads each unit, and finishes its states into the results. */
#include "jit/reduce/reduce.h"

#include "jit/ir/flow.h"
#include "jit/reduce/cuts.h"
#include "jit/reduce/operands.h"
#include "jit/reduce/results.h"
#include "jit/reduce/unit.h"

static void emit_short_unit(rj_reduction *r, rj_addresses inputs, const rj_outputs *outputs,
                            ir_value unit) {
    const rj_reduce_emitter *e = &r->emitter;
    ir_builder *b = e->b;
    const rj_strip strip = rj_locate_strip(e, unit);
    const rj_block_view box = rj_begin_box(r, inputs, &strip, unit, ir_index(b, 0));
    ir_loop loop = ir_loop_begin(b, "group", ir_index(b, 0), strip.groups);
    const rj_group group = rj_read_group(r, &box, &strip, loop.index);
    rj_store_results(e, &r->states, outputs, group.out);
    ir_loop_end(b, &loop);
}

static void emit_finish(rj_reduction *r) {
    const rj_reduce_emitter *e = &r->emitter;
    ir_builder *b = e->b;
    ir_value function = rj_reduction_entry(r, ".finish", "*state *outputs unit");
    const rj_outputs outputs = rj_load_outputs(e, LLVMGetParam(function, 1));
    const rj_strip strip = rj_locate_strip(e, LLVMGetParam(function, 2));
    ir_loop loop = ir_loop_begin(b, "group", ir_index(b, 0), strip.groups);
    ir_value state = ir_offset(b, LLVMGetParam(function, 0), loop.index, rj_group_state_bytes(r));
    rj_store_results_from(e, state, &outputs, rj_locate_group(e, &strip, loop.index).out);
    ir_loop_end(b, &loop);
    ir_function_end(b);
    r->entries.at[RJ_ENTRY_FINISH] = function;
    if (e->schedule->finishes_seldom)
        ir_mark_cold(b, function);
}

static void emit_units(void *emitter, ir_value function, ir_value begin, ir_value end) {
    rj_reduction *r = emitter;
    ir_builder *b = r->emitter.b;
    const bool is_long = r->emitter.schedule->blocks > 1;
    ir_value call = rj_call_of(r->schedule, function);
    const rj_addresses inputs = rj_load_inputs(&r->emitter, LLVMGetParam(function, 0));
    const rj_outputs outputs = rj_load_outputs(&r->emitter, LLVMGetParam(function, 1));
    if (!is_long)
        rj_open_nest(&r->emitter, call);
    ir_loop unit = ir_loop_begin(b, "unit", begin, end);
    if (is_long)
        ir_call(b, r->entries.at[RJ_ENTRY_FINISH],
                (ir_value[]){rj_read_long_unit(r, function, unit.index), LLVMGetParam(function, 1),
                             unit.index, call});
    else
        emit_short_unit(r, inputs, &outputs, unit.index);
    ir_loop_end(b, &unit);
}

rj_entries rj_emit_reduction(ir_builder *b, const rj_schedule *schedule, const char *name) {
    rj_reduction r;
    rj_reduction_begin(&r, b, schedule, name);
    if (schedule->reduce.blocks > 1)
        emit_finish(&r);
    return rj_reduction_end(&r, emit_units, &r);
}
