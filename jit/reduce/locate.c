/* Takes each number apart into a digit for each loop, and multiplies those by the strides. */
#include "jit/reduce/locate.h"

#include "jit/ir/flow.h"

rj_strip rj_locate_strip(const rj_reduce_emitter *e, ir_value unit) {
    ir_builder *b = e->b;
    const rj_plan *plan = e->plan;
    const int along = e->schedule->strip_loop;
    rj_strip strip = {ir_index(b, 0), e->nest.out_start, ir_index(b, 0), e->cuts.strip_groups};
    if (along == RJ_NO_LOOP)
        return strip;

    ir_value groups =
        ir_ceil_div(b, e->nest.loops[along].extent, ir_index(b, e->schedule->panel.lanes[along]));
    strip.first_group = ir_mul(b, ir_take_digit(b, &unit, e->cuts.strips), strip.groups);
    if (!LLVMIsNull(ir_rem(b, groups, strip.groups)))
        strip.groups = ir_min(b, strip.groups, ir_sub(b, groups, strip.first_group));
    for (int i = along + 1; i < plan->loop_count; i++) {
        const rj_loop_values *loop = &e->nest.loops[i];
        if (rj_is_reduced(&plan->loops[i]))
            continue;
        ir_value at = ir_take_digit(b, &unit, loop->extent);
        strip.in = ir_mul_add(b, at, loop->in, strip.in);
        strip.out = ir_mul_add(b, at, loop->out, strip.out);
    }
    return strip;
}

rj_group rj_locate_group(const rj_reduce_emitter *e, const rj_strip *strip, ir_value group) {
    ir_builder *b = e->b;
    const rj_reduce_schedule *schedule = e->schedule;
    if (schedule->strip_loop == RJ_NO_LOOP)
        return (rj_group){strip->in, strip->out};
    const rj_loop_values *loop = &e->nest.loops[schedule->strip_loop];
    ir_value lanes = ir_index(b, schedule->panel.lanes[schedule->strip_loop]);
    ir_value at = ir_mul(b, ir_add(b, strip->first_group, group), lanes);
    if (lanes != ir_index(b, 1) && !LLVMIsNull(ir_rem(b, loop->extent, lanes))) {
        ir_value last = ir_sub(b, loop->extent, lanes);
        at = ir_min(b, at, schedule->panel.rows.repeats ? ir_max(b, last, ir_index(b, 0)) : last);
    }
    ir_value in = ir_mul_add(b, at, loop->in, strip->in);
    return (rj_group){in, ir_mul_add(b, at, loop->out, strip->out)};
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
    const int streams = e->schedule->streams_span_loop ? e->schedule->streams : 1;
    return ir_mul(b, slab, ir_div(b, length, ir_index(b, streams)));
}

rj_block_view rj_locate_block(const rj_reduce_emitter *e, ir_value input, ir_value block) {
    ir_builder *b = e->b;
    const int block_loop = e->schedule->block_loop;
    ir_value in = ir_index(b, e->plan->in_start);
    rj_block_view view = {.count = e->nest.count, .index = e->nest.index_start};
    for (int i = block_loop; i < e->plan->loop_count; i++) {
        const rj_loop_values *loop = &e->nest.loops[i];
        if (!rj_is_reduced(&e->plan->loops[i]))
            continue;
        ir_value at = ir_take_digit(b, &block, i == block_loop ? e->cuts.slabs : loop->extent);
        if (i == block_loop)
            at = locate_slab(e, at, &view);
        in = ir_mul_add(b, at, loop->in, in);
        view.index = ir_mul_add(b, at, loop->index, view.index);
    }
    view.input = ir_offset(b, input, in, e->element_bytes);
    return view;
}

rj_block_view rj_view_in_group(const rj_reduce_emitter *e, rj_block_view view, rj_group group) {
    view.input = ir_offset(e->b, view.input, group.in, e->element_bytes);
    return view;
}
