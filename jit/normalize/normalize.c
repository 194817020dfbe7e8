/* Reads each unit as a reduction does, holds its factors, and writes it. */
#include "jit/normalize/normalize.h"

#include "jit/ir/flow.h"
#include "jit/normalize/held.h"
#include "jit/normalize/stores.h"
#include "jit/normalize/write.h"
#include "jit/reduce/cell_memory.h"
#include "jit/reduce/cuts.h"
#include "jit/reduce/operands.h"
#include "jit/reduce/unit.h"

typedef struct {
    rj_reduction reduction;
    rj_normalize_emitter emitter;
} normalization;

/* At the start of a function whose first two parameters are the inputs and the outputs. */
static void open_arrays(normalization *whole, ir_value function) {
    const rj_schedule *schedule = whole->reduction.schedule;
    const rj_recipe *recipe = &schedule->plan->recipe;
    ir_builder *b = whole->reduction.emitter.b;
    rj_normalize_emitter *n = &whole->emitter;
    *n = (rj_normalize_emitter){b, &schedule->normalize, .reduce = &whole->reduction.emitter};
    rj_load_plan(b, schedule->plan, rj_call_of(schedule, function), &n->nest);
    RJ_EACH_OPERAND(operand, recipe)
        n->arrays[operand] = ir_load_pointer(
            b, LLVMGetParam(function, 0), recipe->storage[operand].input, rj_operand_name(operand));
    n->arrays[RJ_ARRAY_RESULT] = ir_load_pointer(b, LLVMGetParam(function, 1), 0, "result");
    for (int i = 1; i < recipe->output_count; i++)
        n->stats[i - 1] = ir_load_pointer(b, LLVMGetParam(function, 1), i, "output");
    if (n->schedule->terms)
        n->arrays[RJ_ARRAY_TERMS] =
            ir_stack_buffer(b, n->schedule->terms * n->schedule->real_bits / 8, "terms");
    rj_begin_stores(n, rj_call_of(schedule, function));
}

static void emit_short_unit(normalization *whole, rj_addresses inputs, ir_value unit) {
    rj_reduction *r = &whole->reduction;
    rj_normalize_emitter *n = &whole->emitter;
    ir_builder *b = n->b;
    const rj_strip strip = rj_locate_strip(&r->emitter, unit);
    rj_block_view block = rj_begin_box(r, inputs, &strip, unit, ir_index(b, 0));
    block.terms = n->arrays[RJ_ARRAY_TERMS];
    ir_loop loop = ir_loop_begin(b, "group", ir_index(b, 0), strip.groups);
    const rj_group group = rj_read_group(r, &block, &strip, loop.index);
    for (int cell = 0; cell < r->emitter.schedule->cells.vectors; cell++)
        rj_hold_factors(n, &r->states.at[cell], &strip, group, ir_index(b, cell));
    ir_loop_end(b, &loop);

    const rj_write_box box = rj_box_of_strip(n, &strip, unit);
    if (rj_gives_stats(&n->schedule->plan->recipe))
        rj_write_stats(n, &box);
    if (n->schedule->plan->count > 0)
        rj_write_result(n, &box);
}

static void hold_factors_from(normalization *whole, ir_value state, const rj_strip *strip) {
    const rj_reduce_emitter *e = &whole->reduction.emitter;
    ir_builder *b = e->b;
    ir_loop loop = ir_loop_begin(b, "group", ir_index(b, 0), strip->groups);
    const rj_group group = rj_locate_group(e, strip, loop.index);
    state = ir_offset(b, state, loop.index, rj_group_state_bytes(&whole->reduction));
    ir_loop cell =
        ir_loop_begin(b, "cell", ir_index(b, 0), ir_index(b, e->schedule->cells.vectors));
    rj_bundle states;
    rj_load_cell(b, e->schedule, ir_offset(b, state, cell.index, e->schedule->cell_layout.bytes),
                 &states);
    rj_hold_factors(&whole->emitter, &states, strip, group, cell.index);
    ir_loop_end(b, &cell);
    ir_loop_end(b, &loop);
}

/* Each thread works the factors out for itself. The first part has the statistics too. */
static void emit_write(normalization *whole) {
    rj_reduction *r = &whole->reduction;
    const rj_normalize_emitter *n = &whole->emitter;
    ir_builder *b = r->emitter.b;
    ir_value function = rj_reduction_entry(r, ".write", "*inputs *outputs *state unit begin end");
    ir_value unit = LLVMGetParam(function, 3);
    ir_value begin = LLVMGetParam(function, 4);
    open_arrays(whole, function);
    const rj_strip strip = rj_locate_strip(&r->emitter, unit);
    hold_factors_from(whole, LLVMGetParam(function, 2), &strip);

    rj_write_box box = rj_box_of_strip(n, &strip, unit);
    if (rj_gives_stats(&n->schedule->plan->recipe)) {
        ir_branch first = ir_if_begin(b, "first_part", ir_equal(b, begin, ir_index(b, 0)));
        rj_write_stats(n, &box);
        ir_if_end(b, first);
    }
    ir_branch some = ir_if_begin(
        b, "part",
        rj_narrow_box(n, begin, LLVMGetParam(function, 5), r->emitter.cuts.chunks, &box));
    rj_write_result(n, &box);
    ir_if_end(b, some);
    rj_end_stores(n);
    ir_function_end(b);
    r->entries.at[RJ_ENTRY_WRITE] = function;
}

static void emit_long_units(void *emitter, ir_value function, ir_value begin, ir_value end) {
    const rj_reduction *r = &((normalization *)emitter)->reduction;
    ir_builder *b = r->emitter.b;
    ir_value call = rj_call_of(r->schedule, function);
    ir_loop unit = ir_loop_begin(b, "unit", begin, end);
    ir_value state = rj_read_long_unit(r, function, unit.index);
    ir_call(b, r->entries.at[RJ_ENTRY_WRITE],
            (ir_value[]){LLVMGetParam(function, 0), LLVMGetParam(function, 1), state, unit.index,
                         ir_index(b, 0), rj_chunk_count(r, call), call});
    ir_loop_end(b, &unit);
}

static void emit_short_units(void *emitter, ir_value function, ir_value begin, ir_value end) {
    normalization *whole = emitter;
    rj_reduction *r = &whole->reduction;
    const rj_addresses inputs = rj_load_inputs(&r->emitter, LLVMGetParam(function, 0));
    rj_open_nest(&r->emitter, rj_call_of(r->schedule, function));
    open_arrays(whole, function);
    ir_loop unit = ir_loop_begin(r->emitter.b, "unit", begin, end);
    emit_short_unit(whole, inputs, unit.index);
    ir_loop_end(r->emitter.b, &unit);
    rj_end_stores(&whole->emitter);
}

rj_entries rj_emit_normalization(ir_builder *b, const rj_schedule *schedule, const char *name) {
    const bool is_long = schedule->reduce.blocks > 1;
    normalization whole;
    rj_reduction_begin(&whole.reduction, b, schedule, name);
    if (is_long)
        emit_write(&whole);
    return rj_reduction_end(&whole.reduction, is_long ? emit_long_units : emit_short_units, &whole);
}
