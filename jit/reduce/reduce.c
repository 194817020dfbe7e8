/* A reduction's outer loops: units, chunks, blocks and groups. The opening comment of
 * shape/schedule/reduce/reduce_schedule.h shows how they nest. */
#include "jit/reduce/reduce.h"

#include "jit/ir/flow.h"
#include "jit/reduce/block.h"
#include "jit/reduce/cell_memory.h"
#include "jit/reduce/cuts.h"
#include "jit/reduce/laps.h"
#include "jit/reduce/locate.h"
#include "jit/reduce/operands.h"
#include "jit/reduce/prefetch.h"
#include "jit/reduce/results.h"
#include "jit/reduce/stop.h"

typedef struct {
    rj_reduce_emitter emitter;
    const rj_schedule *schedule;
    const char *name;
    rj_entries entries;
    rj_parked parked; /* of the box that is being emitted */
    rj_cells states;  /* of the block that was emitted last */
} reduction;

/* A box is one block of a whole strip. */
static rj_block_view begin_box(reduction *r, rj_addresses inputs, const rj_strip *strip,
                               ir_value unit, ir_value block) {
    const rj_reduce_emitter *e = &r->emitter;
    rj_block_view box = rj_locate_block(e, inputs, block);
    const rj_group first = rj_locate_group(e, strip, ir_index(e->b, 0));
    box.prefetcher =
        rj_prefetch_begin(e, inputs, rj_view_in_group(e, box, first).inputs, unit, block);
    if (e->schedule->parks)
        r->parked = rj_emit_laps(e, &box, strip, &r->states);
    return box;
}

/* Sets the states to those of one group's part of the box. */
static rj_group read_group(reduction *r, const rj_block_view *box, const rj_strip *strip,
                           ir_value number) {
    const rj_reduce_emitter *e = &r->emitter;
    const rj_group group = rj_locate_group(e, strip, number);
    rj_block_view view = rj_view_in_group(e, *box, group);
    view.prefetcher = rj_prefetch_group(e, &view);
    if (e->schedule->parks)
        view.parked = ir_offset(e->b, r->parked.memory, number, r->parked.group_bytes);
    rj_emit_block(e, &view, &r->states);
    return group;
}

/* Slices of one block: no state leaves the registers */

static void emit_short_unit(reduction *r, rj_addresses inputs, const rj_outputs *outputs,
                            ir_value unit) {
    const rj_reduce_emitter *e = &r->emitter;
    ir_builder *b = e->b;
    const rj_strip strip = rj_locate_strip(e, unit);
    const rj_block_view box = begin_box(r, inputs, &strip, unit, ir_index(b, 0));
    ir_loop loop = ir_loop_begin(b, "group", ir_index(b, 0), strip.groups);
    const rj_group group = read_group(r, &box, &strip, loop.index);
    rj_store_results(e, &r->states, outputs, group.out);
    ir_loop_end(b, &loop);
}

/* Slices of many blocks */

static int64_t group_bytes(const reduction *r) {
    return r->emitter.schedule->cells.vectors * r->emitter.schedule->cell_layout.bytes;
}

/* A chunk's first block becomes its state, and each later one merges into that. */
static void store_or_merge(reduction *r, ir_value state, ir_value is_first) {
    ir_builder *b = r->emitter.b;
    const rj_reduce_schedule *schedule = r->emitter.schedule;
    ir_value later = ir_stack_buffer(b, group_bytes(r), "later");
    ir_value target = ir_select(b, is_first, state, later);
    for (int cell = 0; cell < schedule->cells.vectors; cell++)
        rj_store_cell(b, schedule, &r->states.at[cell],
                      ir_offset_by(b, target, cell * schedule->cell_layout.bytes));
    r->entries.at[RJ_ENTRY_MERGE] = rj_emit_merge(b, schedule, r->name);
    ir_branch branch = ir_if_begin(b, "merge", ir_not(b, is_first));
    ir_call(b, r->entries.at[RJ_ENTRY_MERGE],
            (ir_value[]){state, later, ir_index(b, schedule->cells.vectors)});
    ir_if_end(b, branch);
}

/* A search's chunks start short and grow. Its threads take them in order, so that none reads far
 * beyond the element that ends the search. */
static ir_value first_block(const rj_reduce_emitter *e, ir_value chunk) {
    ir_builder *b = e->b;
    ir_value chunks = e->cuts.chunks;
    if (!e->schedule->searches)
        return ir_div(b, ir_mul(b, chunk, e->cuts.blocks), chunks);
    ir_value spare = ir_sub(b, e->cuts.blocks, chunks);
    return ir_add(b, chunk,
                  ir_div(b, ir_mul(b, spare, ir_mul(b, chunk, chunk)), ir_mul(b, chunks, chunks)));
}

static ir_value begin_entry(reduction *r, const char *suffix, const char *parameters) {
    ir_value function = rj_entry_begin(r->emitter.b, r->schedule, r->name, suffix, parameters);
    rj_open_nest(&r->emitter, rj_call_of(r->schedule, function));
    return function;
}

static void emit_is_settled(reduction *r) {
    const rj_reduce_emitter *e = &r->emitter;
    ir_builder *b = e->b;
    ir_value function = begin_entry(r, ".settled", "*state *answer unit");
    const rj_strip strip = rj_locate_strip(e, LLVMGetParam(function, 2));
    ir_store(b, ir_index(b, false), LLVMGetParam(function, 1));
    ir_branch groups = ir_leavable_begin(b, "open");
    ir_loop loop = ir_loop_begin(b, "group", ir_index(b, 0), strip.groups);
    ir_value state = ir_offset(b, LLVMGetParam(function, 0), loop.index, group_bytes(r));
    ir_leave_if(b, groups, ir_not(b, rj_group_is_settled(e, state)));
    ir_loop_end(b, &loop);
    ir_store(b, ir_index(b, true), LLVMGetParam(function, 1));
    ir_if_end(b, groups);
    ir_function_end(b);
    r->entries.at[RJ_ENTRY_SETTLED] = function;
}

static void leave_if_settled(const reduction *r, ir_branch stretch, ir_value state, ir_value unit,
                             ir_value call) {
    ir_builder *b = r->emitter.b;
    if (!r->emitter.schedule->searches)
        return;
    ir_value answer = ir_variable(b, ir_index(b, false), "settled");
    ir_call(b, r->entries.at[RJ_ENTRY_SETTLED], (ir_value[]){state, answer, unit, call});
    ir_leave_if(b, stretch, ir_equal(b, ir_get(b, answer), ir_index(b, true)));
}

static void emit_run_chunk(reduction *r) {
    const rj_reduce_emitter *e = &r->emitter;
    ir_builder *b = e->b;
    ir_value function = begin_entry(r, ".chunk", "*inputs *state unit chunk");
    const rj_addresses inputs = rj_load_inputs(e, LLVMGetParam(function, 0));
    const rj_strip strip = rj_locate_strip(e, LLVMGetParam(function, 2));
    ir_value chunk = e->cuts.chunks == ir_index(b, 1) ? ir_index(b, 0) : LLVMGetParam(function, 3);
    ir_value begin = first_block(e, chunk);

    ir_branch blocks = ir_leavable_begin(b, "finished");
    ir_loop block =
        ir_loop_begin(b, "block", begin, first_block(e, ir_add(b, chunk, ir_index(b, 1))));
    const rj_block_view box = begin_box(r, inputs, &strip, LLVMGetParam(function, 2), block.index);
    ir_loop loop = ir_loop_begin(b, "group", ir_index(b, 0), strip.groups);
    read_group(r, &box, &strip, loop.index);
    store_or_merge(r, ir_offset(b, LLVMGetParam(function, 1), loop.index, group_bytes(r)),
                   ir_equal(b, block.index, begin));
    ir_loop_end(b, &loop);
    leave_if_settled(r, blocks, LLVMGetParam(function, 1), LLVMGetParam(function, 2),
                     rj_call_of(r->schedule, function));
    ir_loop_end(b, &block);
    ir_if_end(b, blocks);
    ir_function_end(b);
    r->entries.at[RJ_ENTRY_CHUNK] = function;
}

static void emit_finish(reduction *r) {
    const rj_reduce_emitter *e = &r->emitter;
    ir_builder *b = e->b;
    ir_value function = begin_entry(r, ".finish", "*state *outputs unit");
    const rj_outputs outputs = rj_load_outputs(e, LLVMGetParam(function, 1));
    const rj_strip strip = rj_locate_strip(e, LLVMGetParam(function, 2));
    ir_loop loop = ir_loop_begin(b, "group", ir_index(b, 0), strip.groups);
    ir_value state = ir_offset(b, LLVMGetParam(function, 0), loop.index, group_bytes(r));
    rj_store_results_from(e, state, &outputs, rj_locate_group(e, &strip, loop.index).out);
    ir_loop_end(b, &loop);
    ir_function_end(b);
    r->entries.at[RJ_ENTRY_FINISH] = function;
}

/* Merges the same chunks in the same order as the threads do, and so gives the same bits. */
static void emit_long_unit(const reduction *r, ir_value function, ir_value unit) {
    ir_builder *b = r->emitter.b;
    const rj_reduce_schedule *schedule = r->emitter.schedule;
    const ir_value *entries = r->entries.at;
    ir_value inputs = LLVMGetParam(function, 0);
    ir_value call = rj_call_of(r->schedule, function);
    ir_value one = ir_index(b, 1);
    ir_value chunks = call ? RJ_CALL_GET(b, call, pieces.chunks) : ir_index(b, schedule->chunks);
    ir_value state = ir_stack_buffer(b, schedule->strip_state_bytes, "state");
    ir_call(b, entries[RJ_ENTRY_CHUNK], (ir_value[]){inputs, state, unit, ir_index(b, 0), call});
    if (chunks != one) {
        ir_branch some = ir_if_begin(b, "chunks", ir_greater(b, chunks, one));
        ir_value cells =
            call ? RJ_CALL_GET(b, call, pieces.state_cells) : ir_index(b, rj_strip_cells(schedule));
        ir_value later = ir_stack_buffer(b, schedule->strip_state_bytes, "later");
        ir_loop chunk = ir_loop_begin(b, "chunk", one, chunks);
        leave_if_settled(r, some, state, unit, call);
        ir_call(b, entries[RJ_ENTRY_CHUNK], (ir_value[]){inputs, later, unit, chunk.index, call});
        ir_call(b, entries[RJ_ENTRY_MERGE], (ir_value[]){state, later, cells});
        ir_loop_end(b, &chunk);
        ir_if_end(b, some);
    }
    ir_call(b, entries[RJ_ENTRY_FINISH],
            (ir_value[]){state, LLVMGetParam(function, 1), unit, call});
}

/* Entry points */

static void emit_units(void *emitter, ir_value function, ir_value begin, ir_value end) {
    reduction *r = emitter;
    ir_builder *b = r->emitter.b;
    const bool is_long = r->emitter.schedule->blocks > 1;
    const rj_addresses inputs = rj_load_inputs(&r->emitter, LLVMGetParam(function, 0));
    const rj_outputs outputs = rj_load_outputs(&r->emitter, LLVMGetParam(function, 1));
    if (!is_long)
        rj_open_nest(&r->emitter, rj_call_of(r->schedule, function));
    ir_loop unit = ir_loop_begin(b, "unit", begin, end);
    if (is_long)
        emit_long_unit(r, function, unit.index);
    else
        emit_short_unit(r, inputs, &outputs, unit.index);
    ir_loop_end(b, &unit);
    if (is_long || (r->schedule->variant && r->emitter.plan->count == 0)) /* it does little */
        ir_mark_cold(b, function);
}

rj_entries rj_emit_reduction(ir_builder *b, const rj_schedule *schedule, const char *name) {
    const rj_plan *plan = schedule->plan;
    const rj_reduce_schedule *reduce = &schedule->reduce;
    reduction r = {
        .emitter = {.b = b, .plan = plan, .schedule = reduce}, .schedule = schedule, .name = name};
    ir_value *entries = r.entries.at;

    if (reduce->blocks > 1) {
        if (reduce->searches)
            emit_is_settled(&r);
        emit_run_chunk(&r);
        emit_finish(&r);
        if (reduce->merges_seldom)
            ir_mark_cold(b, entries[RJ_ENTRY_MERGE]);
        if (reduce->finishes_seldom)
            ir_mark_cold(b, entries[RJ_ENTRY_FINISH]);
    }

    const bool shares_units = schedule->max_threads > 1 && schedule->chunks == 1;
    rj_emit_unit_entries(b, schedule, name, shares_units, emit_units, &r, &r.entries);
    if (schedule->variant)
        return r.entries;
    if (shares_units)
        ir_mark_cold(b, entries[RJ_ENTRY_FUNCTION]);
    if (schedule->chunks == 1) /* only the units call these */
        entries[RJ_ENTRY_CHUNK] = entries[RJ_ENTRY_MERGE] = entries[RJ_ENTRY_FINISH] =
            entries[RJ_ENTRY_SETTLED] = NULL;
    return r.entries;
}
