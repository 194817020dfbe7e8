/* A reduction's outer loops, and its entry points. shape/nest.h has the nest. */
#include "jit/block.h"
#include "jit/emit.h"
#include "jit/flow.h"
#include "jit/jit.h"
#include "jit/locate.h"
#include "jit/pass.h"
#include "jit/prefetch.h"
#include "jit/results.h"
#include "jit/state.h"
#include "shape/arith.h"

typedef struct {
    rj_site site;
    const char *name;
    rj_entries entries;
    rj_cells states; /* the first cell also gives the types of states in memory */
} emitter;

static rj_place begin_box(const rj_site *site, ir_value input, const rj_strip *strip, ir_value unit,
                          ir_value block) {
    rj_place box = rj_locate_block(site, input, block);
    const rj_group first = rj_locate_group(site, strip, ir_index(site->b, 0));
    box.prefetcher =
        rj_prefetch_begin(site, input, rj_place_in_group(site, box, first).input, unit, block);
    return box;
}

/* Slices of one block: no state leaves the registers */

static void emit_short_unit(emitter *e, ir_value input, const rj_outputs *outputs, ir_value unit) {
    const rj_site *site = &e->site;
    ir_builder *b = site->b;
    const rj_strip strip = rj_locate_strip(site, unit);
    const rj_place box = begin_box(site, input, &strip, unit, ir_index(b, 0));
    ir_loop loop = ir_loop_begin(b, "group", ir_index(b, 0), strip.groups);
    const rj_group group = rj_locate_group(site, &strip, loop.index);
    const rj_place place = rj_place_in_group(site, box, group);
    rj_emit_block(site, &place, &e->states);
    rj_store_results(site, &e->states, outputs, group.out);
    ir_loop_end(b, &loop);
}

/* Slices of many blocks */

static int64_t group_bytes(const emitter *e) {
    return e->site.nest->cells.vectors * rj_cell_bytes(&e->states.at[0]);
}

static void store_or_merge(emitter *e, ir_value state, ir_value is_first) {
    ir_builder *b = e->site.b;
    const rj_nest *nest = e->site.nest;
    ir_value later = ir_stack_buffer(b, group_bytes(e), "later");
    ir_value target = ir_select(b, is_first, state, later);
    for (int cell = 0; cell < nest->cells.vectors; cell++)
        rj_store_cell(b, &e->states.at[cell],
                      ir_offset_by(b, target, cell * rj_cell_bytes(&e->states.at[0])));
    e->entries.merge = rj_emit_merge(b, nest, &e->states.at[0], e->name);
    ir_branch branch = ir_if_begin(b, "merge", ir_not(b, is_first));
    ir_call(b, e->entries.merge, (ir_value[]){state, later, ir_index(b, nest->cells.vectors)});
    ir_if_end(b, branch);
}

static ir_value first_block(const rj_site *site, ir_value chunk) {
    ir_builder *b = site->b;
    return ir_div(b, ir_mul(b, chunk, ir_index(b, site->nest->blocks)),
                  ir_index(b, site->nest->chunks));
}

static void emit_run_chunk(emitter *e) {
    const rj_site *site = &e->site;
    ir_builder *b = site->b;
    ir_value function = ir_function_begin(b, e->name, ".chunk", "*inputs *state unit chunk");
    ir_value input = ir_load_pointer(b, LLVMGetParam(function, 0), 0, "input");
    const rj_strip strip = rj_locate_strip(site, LLVMGetParam(function, 2));
    ir_value chunk = site->nest->chunks > 1 ? LLVMGetParam(function, 3) : ir_index(b, 0);
    ir_value begin = first_block(site, chunk);

    const bool stops = site->nest->stops_early && site->nest->strip_groups == 1;
    ir_branch blocks = stops ? ir_leavable_begin(b, "finished") : NULL;
    ir_loop block =
        ir_loop_begin(b, "block", begin, first_block(site, ir_add(b, chunk, ir_index(b, 1))));
    const rj_place box = begin_box(site, input, &strip, LLVMGetParam(function, 2), block.index);
    ir_loop loop = ir_loop_begin(b, "group", ir_index(b, 0), strip.groups);
    const rj_group group = rj_locate_group(site, &strip, loop.index);
    const rj_place place = rj_place_in_group(site, box, group);
    rj_emit_block(site, &place, &e->states);
    store_or_merge(e, ir_offset(b, LLVMGetParam(function, 1), loop.index, group_bytes(e)),
                   ir_equal(b, block.index, begin));
    ir_loop_end(b, &loop);
    if (stops) {
        const rj_tally tally = rj_next_tally(site->nest->method.tallies, RJ_TALLY_NONE);
        ir_leave_if(b, blocks, rj_is_settled(site, tally, e->states.at[0].of[tally]));
    }
    ir_loop_end(b, &block);
    if (stops)
        ir_if_end(b, blocks);

    ir_function_end(b);
    e->entries.run_chunk = function;
    e->entries.state_cells = site->nest->strip_groups * site->nest->cells.vectors;
    const int64_t bytes = rj_max(site->nest->strip_groups * group_bytes(e), 1);
    e->entries.state_size = (size_t)(rj_ceil_div(bytes, RJ_STATE_ALIGNMENT) * RJ_STATE_ALIGNMENT);
}

static void emit_finish(emitter *e) {
    const rj_site *site = &e->site;
    ir_builder *b = site->b;
    ir_value function = ir_function_begin(b, e->name, ".finish", "*state *outputs unit");
    const rj_outputs outputs = rj_load_outputs(site, LLVMGetParam(function, 1));
    const rj_strip strip = rj_locate_strip(site, LLVMGetParam(function, 2));
    ir_loop loop = ir_loop_begin(b, "group", ir_index(b, 0), strip.groups);
    ir_value state = ir_offset(b, LLVMGetParam(function, 0), loop.index, group_bytes(e));
    rj_store_results_from(site, &e->states.at[0], state, &outputs,
                          rj_locate_group(site, &strip, loop.index).out);
    ir_loop_end(b, &loop);
    ir_function_end(b);
    e->entries.finish = function;
}

/* Merges the same chunks in the same order as the threads do, and so gives the same bits. */
static void emit_long_unit(const emitter *e, ir_value inputs, ir_value outputs, ir_value unit) {
    ir_builder *b = e->site.b;
    const rj_entries *entries = &e->entries;
    ir_value state = ir_stack_buffer(b, (int64_t)entries->state_size, "state");
    ir_call(b, entries->run_chunk, (ir_value[]){inputs, state, unit, ir_index(b, 0)});
    if (e->site.nest->chunks > 1) {
        ir_value later = ir_stack_buffer(b, (int64_t)entries->state_size, "later");
        ir_loop chunk =
            ir_loop_begin(b, "chunk", ir_index(b, 1), ir_index(b, e->site.nest->chunks));
        ir_call(b, entries->run_chunk, (ir_value[]){inputs, later, unit, chunk.index});
        ir_call(b, entries->merge, (ir_value[]){state, later, ir_index(b, entries->state_cells)});
        ir_loop_end(b, &chunk);
    }
    ir_call(b, entries->finish, (ir_value[]){state, outputs, unit});
}

/* Entry points */

static void emit_units(emitter *e, ir_value function, ir_value begin, ir_value end) {
    ir_builder *b = e->site.b;
    ir_value inputs = LLVMGetParam(function, 0);
    ir_value outputs = LLVMGetParam(function, 1);
    ir_value input = ir_load_pointer(b, inputs, 0, "input");
    const rj_outputs pointers = rj_load_outputs(&e->site, outputs);
    ir_loop unit = ir_loop_begin(b, "unit", begin, end);
    if (e->entries.run_chunk)
        emit_long_unit(e, inputs, outputs, unit.index);
    else
        emit_short_unit(e, input, &pointers, unit.index);
    ir_loop_end(b, &unit);
    if (e->entries.run_chunk)
        ir_mark_cold(b, function);
    ir_function_end(b);
}

rj_entries rj_emit_reduction(ir_builder *b, const rj_schedule *schedule, const char *name) {
    const rj_plan *plan = schedule->plan;
    const rj_nest *nest = &schedule->nest;
    emitter e = {.site = {b, plan, nest, .element_bytes = rj_dtypes[plan->recipe.dtype].bytes},
                 .name = name};
    rj_tile_lanes(plan, &nest->tile, &e.site.lanes);
    rj_kept_lanes(&e.site.lanes, &e.site.kept);

    if (nest->blocks > 1) {
        emit_run_chunk(&e);
        emit_finish(&e);
        if (nest->merges_seldom)
            ir_mark_cold(b, e.entries.merge);
        if (nest->finishes_seldom)
            ir_mark_cold(b, e.entries.finish);
    }
    if (schedule->max_threads > 1 && nest->chunks == 1) {
        ir_value units = ir_function_begin(b, name, ".units", "*inputs *outputs begin end");
        emit_units(&e, units, LLVMGetParam(units, 2), LLVMGetParam(units, 3));
        e.entries.run_units = units;
    }
    ir_value function = e.entries.function = ir_function_begin(b, name, "", "*inputs *outputs");
    if (e.entries.run_units) {
        ir_call(b, e.entries.run_units,
                (ir_value[]){LLVMGetParam(function, 0), LLVMGetParam(function, 1), ir_index(b, 0),
                             ir_index(b, nest->units)});
        ir_mark_cold(b, function);
        ir_function_end(b);
    } else {
        emit_units(&e, function, ir_index(b, 0), ir_index(b, nest->units));
    }
    if (nest->chunks == 1)
        e.entries.run_chunk = e.entries.merge = e.entries.finish = NULL;
    return e.entries;
}
