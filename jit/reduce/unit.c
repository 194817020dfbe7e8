/* A reduction's outer loops: chunks, blocks and groups. The opening comment of
 * shape/schedule/reduce/reduce_schedule.h shows how they nest. */
#include "jit/reduce/unit.h"

#include "jit/ir/flow.h"
#include "jit/reduce/block.h"
#include "jit/reduce/cell_memory.h"
#include "jit/reduce/cuts.h"
#include "jit/reduce/operands.h"
#include "jit/reduce/prefetch.h"
#include "jit/reduce/stop.h"

rj_block_view rj_begin_box(rj_reduction *r, rj_addresses inputs, const rj_strip *strip,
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

rj_group rj_read_group(rj_reduction *r, const rj_block_view *box, const rj_strip *strip,
                       ir_value number) {
    const rj_reduce_emitter *e = &r->emitter;
    const rj_group group = rj_locate_group(e, strip, number);
    rj_block_view view = rj_view_in_group(e, *box, group);
    view.prefetcher = rj_prefetch_group(e, &view);
    if (e->schedule->parks)
        view.parked = ir_offset(e->b, r->parked.memory, number, r->parked.group_bytes);
    if (view.terms)
        view.terms = rj_terms_of_group(e, view.terms, strip, group);
    rj_emit_block(e, &view, &r->states);
    return group;
}

/* Slices of many blocks */

int64_t rj_group_state_bytes(const rj_reduction *r) {
    return r->emitter.schedule->cells.vectors * r->emitter.schedule->cell_layout.bytes;
}

/* A chunk's first block becomes its state, and each later one merges into that. */
static void store_or_merge(rj_reduction *r, ir_value state, ir_value is_first) {
    ir_builder *b = r->emitter.b;
    const rj_reduce_schedule *schedule = r->emitter.schedule;
    ir_value later = ir_stack_buffer(b, rj_group_state_bytes(r), "later");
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

ir_value rj_reduction_entry(rj_reduction *r, const char *suffix, const char *parameters) {
    ir_value function = rj_entry_begin(r->emitter.b, r->schedule, r->name, suffix, parameters);
    rj_open_nest(&r->emitter, rj_call_of(r->schedule, function));
    return function;
}

static void emit_is_settled(rj_reduction *r) {
    const rj_reduce_emitter *e = &r->emitter;
    ir_builder *b = e->b;
    ir_value function = rj_reduction_entry(r, ".settled", "*state *answer unit");
    const rj_strip strip = rj_locate_strip(e, LLVMGetParam(function, 2));
    ir_store(b, ir_index(b, false), LLVMGetParam(function, 1));
    ir_branch groups = ir_leavable_begin(b, "open");
    ir_loop loop = ir_loop_begin(b, "group", ir_index(b, 0), strip.groups);
    ir_value state = ir_offset(b, LLVMGetParam(function, 0), loop.index, rj_group_state_bytes(r));
    ir_leave_if(b, groups, ir_not(b, rj_group_is_settled(e, state)));
    ir_loop_end(b, &loop);
    ir_store(b, ir_index(b, true), LLVMGetParam(function, 1));
    ir_if_end(b, groups);
    ir_function_end(b);
    r->entries.at[RJ_ENTRY_SETTLED] = function;
}

static void leave_if_settled(const rj_reduction *r, ir_branch stretch, ir_value state,
                             ir_value unit, ir_value call) {
    ir_builder *b = r->emitter.b;
    if (!r->emitter.schedule->searches)
        return;
    ir_value answer = ir_variable(b, ir_index(b, false), "settled");
    ir_call(b, r->entries.at[RJ_ENTRY_SETTLED], (ir_value[]){state, answer, unit, call});
    ir_leave_if(b, stretch, ir_equal(b, ir_get(b, answer), ir_index(b, true)));
}

static void emit_run_chunk(rj_reduction *r) {
    const rj_reduce_emitter *e = &r->emitter;
    ir_builder *b = e->b;
    ir_value function = rj_reduction_entry(r, ".chunk", "*inputs *state unit chunk");
    const rj_addresses inputs = rj_load_inputs(e, LLVMGetParam(function, 0));
    const rj_strip strip = rj_locate_strip(e, LLVMGetParam(function, 2));
    ir_value chunk = e->cuts.chunks == ir_index(b, 1) ? ir_index(b, 0) : LLVMGetParam(function, 3);
    ir_value begin = first_block(e, chunk);

    ir_branch blocks = ir_leavable_begin(b, "finished");
    ir_loop block =
        ir_loop_begin(b, "block", begin, first_block(e, ir_add(b, chunk, ir_index(b, 1))));
    const rj_block_view box =
        rj_begin_box(r, inputs, &strip, LLVMGetParam(function, 2), block.index);
    ir_loop loop = ir_loop_begin(b, "group", ir_index(b, 0), strip.groups);
    rj_read_group(r, &box, &strip, loop.index);
    store_or_merge(r, ir_offset(b, LLVMGetParam(function, 1), loop.index, rj_group_state_bytes(r)),
                   ir_equal(b, block.index, begin));
    ir_loop_end(b, &loop);
    leave_if_settled(r, blocks, LLVMGetParam(function, 1), LLVMGetParam(function, 2),
                     rj_call_of(r->schedule, function));
    ir_loop_end(b, &block);
    ir_if_end(b, blocks);
    ir_function_end(b);
    r->entries.at[RJ_ENTRY_CHUNK] = function;
}

ir_value rj_chunk_count(const rj_reduction *r, ir_value call) {
    ir_builder *b = r->emitter.b;
    return call ? RJ_CALL_GET(b, call, pieces.chunks) : ir_index(b, r->emitter.schedule->chunks);
}

/* Merges the same chunks in the same order as the threads do, and so gives the same bits. */
ir_value rj_read_long_unit(const rj_reduction *r, ir_value function, ir_value unit) {
    ir_builder *b = r->emitter.b;
    const rj_reduce_schedule *schedule = r->emitter.schedule;
    const ir_value *entries = r->entries.at;
    ir_value inputs = LLVMGetParam(function, 0);
    ir_value call = rj_call_of(r->schedule, function);
    ir_value one = ir_index(b, 1);
    ir_value chunks = rj_chunk_count(r, call);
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
    return state;
}

/* Entry points */

void rj_reduction_begin(rj_reduction *r, ir_builder *b, const rj_schedule *schedule,
                        const char *name) {
    const rj_reduce_schedule *reduce = &schedule->reduce;
    *r = (rj_reduction){.emitter = {.b = b, .plan = reduce->plan, .schedule = reduce},
                        .schedule = schedule,
                        .name = name};
    if (reduce->blocks == 1)
        return;
    if (reduce->searches)
        emit_is_settled(r);
    emit_run_chunk(r);
    if (reduce->merges_seldom)
        ir_mark_cold(b, r->entries.at[RJ_ENTRY_MERGE]);
}

rj_entries rj_reduction_end(rj_reduction *r, rj_units_emitter emit_units, void *emitter) {
    ir_builder *b = r->emitter.b;
    const rj_schedule *schedule = r->schedule;
    const bool shares_units = schedule->max_threads > 1 && schedule->chunks == 1;
    rj_emit_unit_entries(b, schedule, r->name, shares_units, emit_units, emitter, &r->entries);
    const ir_value *entries = r->entries.at;
    const bool does_little =
        schedule->reduce.blocks > 1 || (schedule->variant && schedule->plan->count == 0);
    if (does_little && entries[RJ_ENTRY_UNITS])
        ir_mark_cold(b, entries[RJ_ENTRY_UNITS]);
    if (schedule->variant)
        return r->entries;
    if (does_little || shares_units)
        ir_mark_cold(b, entries[RJ_ENTRY_FUNCTION]);
    if (schedule->chunks > 1)
        return r->entries;
    return (rj_entries){.at = {[RJ_ENTRY_FUNCTION] = entries[RJ_ENTRY_FUNCTION],
                               [RJ_ENTRY_UNITS] = entries[RJ_ENTRY_UNITS]}};
}
