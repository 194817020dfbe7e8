/* A reduction's outer loops, and its entry points. shape/schedule/reduce/reduce_schedule.h has the
 * schedule. */
#include "jit/entries/entries.h"
#include "jit/ir/flow.h"
#include "jit/jit.h"
#include "jit/reduce/block.h"
#include "jit/reduce/cell_memory.h"
#include "jit/reduce/locate.h"
#include "jit/reduce/prefetch.h"
#include "jit/reduce/results.h"
#include "jit/reduce/steps.h"
#include "shape/base/arith.h"

typedef struct {
    rj_reduce_emitter emitter;
    const char *name;
    rj_entries entries;
    rj_cells states; /* the first cell also gives the types of states in memory */
} reduction;

static rj_block_view begin_box(const rj_reduce_emitter *emitter, ir_value input,
                               const rj_strip *strip, ir_value unit, ir_value block) {
    rj_block_view box = rj_locate_block(emitter, input, block);
    const rj_group first = rj_locate_group(emitter, strip, ir_index(emitter->b, 0));
    box.prefetcher =
        rj_prefetch_begin(emitter, input, rj_view_in_group(emitter, box, first).input, unit, block);
    return box;
}

/* Slices of one block: no state leaves the registers */

static void emit_short_unit(reduction *r, ir_value input, const rj_outputs *outputs,
                            ir_value unit) {
    const rj_reduce_emitter *emitter = &r->emitter;
    ir_builder *b = emitter->b;
    const rj_strip strip = rj_locate_strip(emitter, unit);
    const rj_block_view box = begin_box(emitter, input, &strip, unit, ir_index(b, 0));
    ir_loop loop = ir_loop_begin(b, "group", ir_index(b, 0), strip.groups);
    const rj_group group = rj_locate_group(emitter, &strip, loop.index);
    const rj_block_view view = rj_view_in_group(emitter, box, group);
    rj_emit_block(emitter, &view, &r->states);
    rj_store_results(emitter, &r->states, outputs, group.out);
    ir_loop_end(b, &loop);
}

/* Slices of many blocks */

static int64_t group_bytes(const reduction *r) {
    return r->emitter.schedule->cells.vectors * rj_cell_bytes(&r->states.at[0]);
}

static void store_or_merge(reduction *r, ir_value state, ir_value is_first) {
    ir_builder *b = r->emitter.b;
    const rj_reduce_schedule *schedule = r->emitter.schedule;
    ir_value later = ir_stack_buffer(b, group_bytes(r), "later");
    ir_value target = ir_select(b, is_first, state, later);
    for (int cell = 0; cell < schedule->cells.vectors; cell++)
        rj_store_cell(b, &r->states.at[cell],
                      ir_offset_by(b, target, cell * rj_cell_bytes(&r->states.at[0])));
    r->entries.merge = rj_emit_merge(b, schedule, &r->states.at[0], r->name);
    ir_branch branch = ir_if_begin(b, "merge", ir_not(b, is_first));
    ir_call(b, r->entries.merge, (ir_value[]){state, later, ir_index(b, schedule->cells.vectors)});
    ir_if_end(b, branch);
}

static ir_value first_block(const rj_reduce_emitter *emitter, ir_value chunk) {
    ir_builder *b = emitter->b;
    return ir_div(b, ir_mul(b, chunk, ir_index(b, emitter->schedule->blocks)),
                  ir_index(b, emitter->schedule->chunks));
}

static void emit_run_chunk(reduction *r) {
    const rj_reduce_emitter *emitter = &r->emitter;
    ir_builder *b = emitter->b;
    ir_value function = ir_function_begin(b, r->name, ".chunk", "*inputs *state unit chunk");
    ir_value input = ir_load_pointer(b, LLVMGetParam(function, 0), 0, "input");
    const rj_strip strip = rj_locate_strip(emitter, LLVMGetParam(function, 2));
    ir_value chunk = emitter->schedule->chunks > 1 ? LLVMGetParam(function, 3) : ir_index(b, 0);
    ir_value begin = first_block(emitter, chunk);

    const bool stops = emitter->schedule->stops_early && emitter->schedule->strip_groups == 1;
    ir_branch blocks = stops ? ir_leavable_begin(b, "finished") : NULL;
    ir_loop block =
        ir_loop_begin(b, "block", begin, first_block(emitter, ir_add(b, chunk, ir_index(b, 1))));
    const rj_block_view box =
        begin_box(emitter, input, &strip, LLVMGetParam(function, 2), block.index);
    ir_loop loop = ir_loop_begin(b, "group", ir_index(b, 0), strip.groups);
    const rj_group group = rj_locate_group(emitter, &strip, loop.index);
    const rj_block_view view = rj_view_in_group(emitter, box, group);
    rj_emit_block(emitter, &view, &r->states);
    store_or_merge(r, ir_offset(b, LLVMGetParam(function, 1), loop.index, group_bytes(r)),
                   ir_equal(b, block.index, begin));
    ir_loop_end(b, &loop);
    if (stops) {
        const rj_tally tally = rj_next_tally(emitter->schedule->numerics.tallies, RJ_TALLY_NONE);
        ir_leave_if(b, blocks, rj_is_settled(emitter, tally, r->states.at[0].of[tally]));
    }
    ir_loop_end(b, &block);
    if (stops)
        ir_if_end(b, blocks);

    ir_function_end(b);
    r->entries.run_chunk = function;
    r->entries.state_cells = emitter->schedule->strip_groups * emitter->schedule->cells.vectors;
    const int64_t bytes = rj_max(emitter->schedule->strip_groups * group_bytes(r), 1);
    r->entries.state_size = (size_t)(rj_ceil_div(bytes, RJ_STATE_ALIGNMENT) * RJ_STATE_ALIGNMENT);
}

static void emit_finish(reduction *r) {
    const rj_reduce_emitter *emitter = &r->emitter;
    ir_builder *b = emitter->b;
    ir_value function = ir_function_begin(b, r->name, ".finish", "*state *outputs unit");
    const rj_outputs outputs = rj_load_outputs(emitter, LLVMGetParam(function, 1));
    const rj_strip strip = rj_locate_strip(emitter, LLVMGetParam(function, 2));
    ir_loop loop = ir_loop_begin(b, "group", ir_index(b, 0), strip.groups);
    ir_value state = ir_offset(b, LLVMGetParam(function, 0), loop.index, group_bytes(r));
    rj_store_results_from(emitter, &r->states.at[0], state, &outputs,
                          rj_locate_group(emitter, &strip, loop.index).out);
    ir_loop_end(b, &loop);
    ir_function_end(b);
    r->entries.finish = function;
}

/* Merges the same chunks in the same order as the threads do, and so gives the same bits. */
static void emit_long_unit(const reduction *r, ir_value inputs, ir_value outputs, ir_value unit) {
    ir_builder *b = r->emitter.b;
    const rj_entries *entries = &r->entries;
    ir_value state = ir_stack_buffer(b, (int64_t)entries->state_size, "state");
    ir_call(b, entries->run_chunk, (ir_value[]){inputs, state, unit, ir_index(b, 0)});
    if (r->emitter.schedule->chunks > 1) {
        ir_value later = ir_stack_buffer(b, (int64_t)entries->state_size, "later");
        ir_loop chunk =
            ir_loop_begin(b, "chunk", ir_index(b, 1), ir_index(b, r->emitter.schedule->chunks));
        ir_call(b, entries->run_chunk, (ir_value[]){inputs, later, unit, chunk.index});
        ir_call(b, entries->merge, (ir_value[]){state, later, ir_index(b, entries->state_cells)});
        ir_loop_end(b, &chunk);
    }
    ir_call(b, entries->finish, (ir_value[]){state, outputs, unit});
}

/* Entry points */

static void emit_units(reduction *r, ir_value function, ir_value begin, ir_value end) {
    ir_builder *b = r->emitter.b;
    ir_value inputs = LLVMGetParam(function, 0);
    ir_value outputs = LLVMGetParam(function, 1);
    ir_value input = ir_load_pointer(b, inputs, 0, "input");
    const rj_outputs pointers = rj_load_outputs(&r->emitter, outputs);
    ir_loop unit = ir_loop_begin(b, "unit", begin, end);
    if (r->entries.run_chunk)
        emit_long_unit(r, inputs, outputs, unit.index);
    else
        emit_short_unit(r, input, &pointers, unit.index);
    ir_loop_end(b, &unit);
    if (r->entries.run_chunk)
        ir_mark_cold(b, function);
    ir_function_end(b);
}

rj_entries rj_emit_reduction(ir_builder *b, const rj_schedule *whole, const char *name) {
    const rj_plan *plan = whole->plan;
    const rj_reduce_schedule *schedule = &whole->reduce;
    reduction r = {
        .emitter = {b, plan, schedule, .element_bytes = rj_dtypes[plan->recipe.dtype].bytes},
        .name = name};
    rj_panel_lanes(plan, &schedule->panel, &r.emitter.lanes);
    rj_kept_lanes(&r.emitter.lanes, &r.emitter.kept);

    if (schedule->blocks > 1) {
        emit_run_chunk(&r);
        emit_finish(&r);
        if (schedule->merges_seldom)
            ir_mark_cold(b, r.entries.merge);
        if (schedule->finishes_seldom)
            ir_mark_cold(b, r.entries.finish);
    }
    if (whole->max_threads > 1 && schedule->chunks == 1) {
        ir_value units = ir_function_begin(b, name, ".units", "*inputs *outputs begin end");
        emit_units(&r, units, LLVMGetParam(units, 2), LLVMGetParam(units, 3));
        r.entries.run_units = units;
    }
    ir_value function = r.entries.function = ir_function_begin(b, name, "", "*inputs *outputs");
    if (r.entries.run_units) {
        ir_call(b, r.entries.run_units,
                (ir_value[]){LLVMGetParam(function, 0), LLVMGetParam(function, 1), ir_index(b, 0),
                             ir_index(b, schedule->units)});
        ir_mark_cold(b, function);
        ir_function_end(b);
    } else {
        emit_units(&r, function, ir_index(b, 0), ir_index(b, schedule->units));
    }
    if (schedule->chunks == 1)
        r.entries.run_chunk = r.entries.merge = r.entries.finish = NULL;
    return r.entries;
}
