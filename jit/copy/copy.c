/* A copy's loops: over units, over a unit's panels, and through a staged panel's stages. */
#include "jit/copy/copy.h"

#include "jit/copy/cuts.h"
#include "jit/copy/panel.h"
#include "jit/ir/flow.h"
#include "shape/base/arith.h"

static rj_cursor advance(const rj_copy_emitter *c, rj_cursor at, int loop, ir_value steps) {
    const int bytes = c->nest->panel.element_bytes;
    ir_value in = ir_stride(c->b, at.in, steps, c->values.loops[loop].in, bytes);
    return (rj_cursor){in, ir_stride(c->b, at.out, steps, c->values.loops[loop].out, bytes)};
}

/* A staged panel */

static void emit_loops(rj_copy_emitter *c, rj_cursor at, int depth);

static void run_stage(const rj_copy_emitter *c, rj_copy_stage stage, rj_cursor at, rj_cursor lead) {
    const rj_plan *plan = &c->schedule->stage_plans[stage];
    rj_copy_emitter inner = {c->b, plan, &c->schedule->stage_nests[stage], .lead = lead};
    rj_load_plan(c->b, plan, NULL, &inner.values);
    for (int i = 0; i < plan->loop_count; i++)
        inner.lengths[i] = inner.values.loops[i].extent;
    emit_loops(&inner, at, inner.nest->panel_loop_count);
}

static void fill_buffer(rj_copy_emitter *c, ir_value in) {
    rj_cursor lead = {.in = c->lead.in};
    if (c->nest->panel.staging.fetches) {
        ir_value fetched = ir_stack_buffer(c->b, c->nest->panel.staging.buffer_bytes, "fetched");
        run_stage(c, RJ_COPY_FETCH, (rj_cursor){in, fetched}, lead);
        in = fetched;
        lead.in = NULL;
    }
    c->buffer = ir_stack_buffer(c->b, c->nest->panel.staging.buffer_bytes, "reordered");
    run_stage(c, RJ_COPY_REORDER, (rj_cursor){in, c->buffer}, lead);
}

/* A unit */

static ir_value skew_at(const rj_copy_emitter *c, ir_value out) {
    ir_builder *b = c->b;
    const rj_copy_skew *skew = &c->nest->skew;
    ir_value grains = ir_shift_right(b, ir_address_bits(b, out), rj_floor_log2(skew->grain), false);
    ir_value steps = ir_mul(b, grains, ir_index(b, skew->factor));
    return ir_named(ir_and(b, steps, ir_index(b, skew->period - 1)), "skew");
}

/* Emits the innermost `depth` loops over panels. A panel that would stick out of its block moves
 * back in. */
static void emit_loops(rj_copy_emitter *c, rj_cursor at, int depth) {
    ir_builder *b = c->b;
    if (depth == c->nest->hoisted)
        (c->nest->panel.is_staged ? fill_buffer : rj_load_panel)(c, at.in);
    if (depth == 0) {
        if (c->nest->panel.is_staged)
            run_stage(c, RJ_COPY_WRITE, (rj_cursor){c->buffer, at.out},
                      (rj_cursor){.out = c->lead.out});
        else
            rj_store_panel(c, at.out);
        return;
    }
    const int loop = c->nest->panel_loops[depth - 1];
    const int extent = c->nest->panel.extents[loop];
    const bool skewed = c->nest->skew.period && loop == c->nest->skew.loop;
    ir_value zero = ir_index(b, 0);
    ir_value skew = skewed ? skew_at(c, at.out) : zero;
    ir_value last = ir_sub(b, c->lengths[loop], ir_index(b, extent));
    ir_value reach = ir_add(b, ir_add(b, c->lengths[loop], ir_index(b, extent - 1)), skew);

    ir_loop panels = ir_loop_begin(b, "panel", zero, ir_div(b, reach, ir_index(b, extent)));
    ir_value step = ir_mul(b, panels.index, ir_index(b, extent));
    if (skewed)
        step = ir_max(b, ir_sub(b, step, skew), zero);
    if (skewed ||
        (extent > 1 && !LLVMIsNull(ir_rem(b, c->values.loops[loop].extent, ir_index(b, extent)))))
        step = ir_min(b, step, last);
    emit_loops(c, advance(c, at, loop, step), depth - 1);
    ir_loop_end(b, &panels);
}

/* Gives the start of a unit, and sets the lengths to those of its blocks. */
static rj_cursor locate_unit(rj_copy_emitter *c, rj_cursor at, ir_value unit) {
    ir_builder *b = c->b;
    for (int i = 0; i < c->plan->loop_count; i++)
        c->lengths[i] = ir_index(b, c->nest->cuts[i].block);
    for (int i = 0; i < c->nest->digit_count; i++) {
        const int loop = c->nest->digits[i];
        const rj_copy_cut_values cut = rj_load_copy_cut(b, c->nest, loop, c->call);
        ir_value last = ir_sub(b, cut.blocks, ir_index(b, 1));
        ir_value rest = ir_sub(b, c->values.loops[loop].extent, ir_mul(b, last, cut.block));
        ir_value block = ir_named(ir_take_digit(b, &unit, cut.blocks), "block");
        at = advance(c, at, loop, ir_mul(b, block, cut.block));
        c->lengths[loop] =
            rest == cut.block ? rest : ir_select(b, ir_equal(b, block, last), rest, cut.block);
    }
    return at;
}

static void copy_unit(rj_copy_emitter *c, rj_cursor start, ir_value unit) {
    ir_builder *b = c->b;
    const rj_cursor next = locate_unit(c, start, ir_add(b, unit, ir_index(b, 1)));
    const rj_cursor at = locate_unit(c, start, unit);
    if (c->nest->prefetches_source)
        c->lead.in = ir_sub(b, ir_address_bits(b, next.in), ir_address_bits(b, at.in));
    if (c->nest->prefetches_output)
        c->lead.out = ir_sub(b, ir_address_bits(b, next.out), ir_address_bits(b, at.out));
    emit_loops(c, at, c->nest->panel_loop_count);
}

/* Entry points */

static void copy_units(void *emitter, ir_value function, ir_value begin, ir_value end) {
    rj_copy_emitter *c = emitter;
    ir_builder *b = c->b;
    const int bytes = c->nest->panel.element_bytes;
    c->call = c->plan->is_flexible ? LLVMGetLastParam(function) : NULL;
    rj_load_plan(b, c->plan, c->call, &c->values);
    ir_value in = ir_load_pointer(b, LLVMGetParam(function, 0), 0, "in");
    ir_value out = ir_load_pointer(b, LLVMGetParam(function, 1), 0, "out");
    const rj_cursor start = {ir_offset_by(b, in, c->plan->in_starts[RJ_OPERAND_DATA] * bytes),
                             ir_offset(b, out, c->values.out_start, bytes)};
    ir_loop units = ir_loop_begin(b, "unit", begin, end);
    copy_unit(c, start, units.index);
    ir_loop_end(b, &units);
    if (c->nest->bypasses_cache)
        ir_fence_bypasses(b);
}

rj_entries rj_emit_copy(ir_builder *b, const rj_schedule *schedule, const char *name) {
    rj_copy_emitter c = {b, schedule->plan, &schedule->copy.nest, .schedule = &schedule->copy};
    rj_entries entries = {0};
    rj_emit_unit_entries(b, schedule, name, schedule->max_threads > 1, copy_units, &c, &entries);
    return entries;
}
