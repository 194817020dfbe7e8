/* Takes each number apart into a digit for each loop, and multiplies those by the strides. */
#include "jit/reduce/locate.h"

#include "jit/ir/flow.h"
#include "jit/reduce/operands.h"
#include "jit/reduce/stop.h"
#include "shape/schedule/reduce/transpose.h"

/* As in shape/schedule/reduce/panel.h. Only an exact kernel's panel has streams. */
static ir_value reach_along(const rj_reduce_emitter *e, int loop) {
    if (e->schedule->variant)
        return e->nest.loops[loop].extent;
    return ir_index(e->b, rj_panel_reach(e->plan, &e->schedule->panel, loop));
}

static ir_value panels_along(const rj_reduce_emitter *e, int loop) {
    const int advance = rj_panel_advance(&e->schedule->panel, loop);
    return advance == 1 ? reach_along(e, loop)
                        : ir_ceil_div(e->b, reach_along(e, loop), ir_index(e->b, advance));
}

/* Moves on by `number` panels along a kept loop. The last one overlaps the one before it. */
static rj_group move_along(const rj_reduce_emitter *e, rj_group from, int loop, ir_value number) {
    ir_builder *b = e->b;
    const rj_panel *panel = &e->schedule->panel;
    ir_value advance = ir_index(b, rj_panel_advance(panel, loop));
    ir_value at = ir_mul(b, number, advance);
    if (advance != ir_index(b, 1) && !LLVMIsNull(ir_rem(b, reach_along(e, loop), advance))) {
        ir_value last = ir_sub(b, reach_along(e, loop), advance);
        at = ir_min(b, at, panel->rows.repeats ? ir_max(b, last, ir_index(b, 0)) : last);
    }
    const rj_offsets in = rj_move_along(e, from.in, loop, at);
    return (rj_group){in, ir_mul_add(b, at, e->nest.loops[loop].out, from.out), at};
}

/* Takes the loop's digit off the unit's number. */
static rj_group take_loop(const rj_reduce_emitter *e, rj_group from, int loop, ir_value *unit) {
    return move_along(e, from, loop, ir_take_digit(e->b, unit, panels_along(e, loop)));
}

rj_strip rj_locate_strip(const rj_reduce_emitter *e, ir_value unit) {
    ir_builder *b = e->b;
    const rj_reduce_schedule *s = e->schedule;
    rj_strip strip = {{rj_no_offsets(e), e->nest.out_start, ir_index(b, 0)},
                      ir_index(b, 0),
                      e->cuts.strip_groups};
    if (s->strip_loop == RJ_NO_LOOP)
        return strip;
    if (rj_transposes(s))
        strip.start = take_loop(e, strip.start, s->store_loop, &unit);

    ir_value groups = panels_along(e, s->strip_loop);
    strip.first_group = ir_mul(b, ir_take_digit(b, &unit, e->cuts.strips), strip.groups);
    if (!LLVMIsNull(ir_rem(b, groups, strip.groups)))
        strip.groups = ir_min(b, strip.groups, ir_sub(b, groups, strip.first_group));
    for (int i = s->strip_loop + 1; i < e->plan->loop_count; i++)
        if (!rj_is_reduced(&e->plan->loops[i]) && i != s->store_loop)
            strip.start = take_loop(e, strip.start, i, &unit);
    return strip;
}

rj_group rj_locate_group(const rj_reduce_emitter *e, const rj_strip *strip, ir_value group) {
    if (e->schedule->strip_loop == RJ_NO_LOOP)
        return strip->start;
    return move_along(e, strip->start, e->schedule->strip_loop,
                      ir_add(e->b, strip->first_group, group));
}

ir_value rj_terms_of_group(const rj_reduce_emitter *e, ir_value terms, const rj_strip *strip,
                           rj_group group) {
    const int loop = e->schedule->strip_loop;
    if (loop == RJ_NO_LOOP)
        return terms;
    ir_value first = rj_locate_group(e, strip, ir_index(e->b, 0)).place;
    return ir_stride(e->b, terms, ir_sub(e->b, group.place, first), e->nest.loops[loop].index,
                     e->schedule->revisit.term_bytes);
}

/* The elements of a slice for each one along the block's loop. */
static ir_value inner_count(const rj_reduce_emitter *e) {
    ir_value count = ir_index(e->b, 1);
    for (int i = 0; i < e->schedule->block_loop; i++)
        if (rj_is_reduced(&e->plan->loops[i]))
            count = ir_mul(e->b, count, e->nest.loops[i].extent);
    return count;
}

/* Sets what the view says of the slab, and gives its start along the block's loop. */
static ir_value locate_slab(const rj_reduce_emitter *e, ir_value slab, rj_block_view *view) {
    ir_builder *b = e->b;
    const int loop = e->schedule->block_loop;
    ir_value lanes = ir_index(b, e->schedule->panel.lanes[loop]);
    ir_value steps = ir_index(b, e->schedule->slab_steps);
    ir_value length = ir_mul(b, steps, lanes);
    ir_value last_slab = ir_sub(b, e->cuts.slabs, ir_index(b, 1));
    ir_value rest = ir_sub(b, e->nest.loops[loop].extent, ir_mul(b, last_slab, length));
    ir_value inner = inner_count(e);
    ir_value rest_count = ir_mul(b, rest, inner);
    view->is_last_slab = ir_equal(b, slab, last_slab);
    view->slab_steps = ir_select(b, view->is_last_slab, ir_div(b, rest, lanes), steps);
    view->count = ir_select(b, view->is_last_slab, rest_count, ir_mul(b, length, inner));
    return ir_mul(b, slab,
                  e->schedule->streams_span_loop ? ir_div(b, length, e->cuts.streams) : length);
}

rj_block_view rj_locate_block(const rj_reduce_emitter *e, rj_addresses inputs, ir_value block) {
    ir_builder *b = e->b;
    const int block_loop = e->schedule->block_loop;
    rj_offsets in = {0};
    RJ_EACH_OPERAND(operand, &e->plan->recipe)
        in.of[operand] = ir_index(b, e->plan->in_starts[operand]);
    rj_block_view view = {.count = e->nest.count, .index = e->nest.index_start};
    ir_value backward = rj_reads_blocks_backward(e);
    if (!LLVMIsNull(backward))
        block = ir_select(b, backward, ir_sub(b, ir_sub(b, e->cuts.blocks, ir_index(b, 1)), block),
                          block);
    for (int i = block_loop; i < e->plan->loop_count; i++) {
        const rj_loop_values *loop = &e->nest.loops[i];
        if (!rj_is_reduced(&e->plan->loops[i]))
            continue;
        ir_value at = ir_take_digit(b, &block, i == block_loop ? e->cuts.slabs : loop->extent);
        if (i == block_loop)
            at = locate_slab(e, at, &view);
        in = rj_move_along(e, in, i, at);
        view.index = ir_mul_add(b, at, loop->index, view.index);
    }
    view.inputs = rj_addresses_at(e, inputs, in);
    return view;
}

rj_block_view rj_view_in_group(const rj_reduce_emitter *e, rj_block_view view, rj_group group) {
    view.inputs = rj_addresses_at(e, view.inputs, group.in);
    return view;
}
