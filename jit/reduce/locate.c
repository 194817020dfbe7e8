/* Takes each number apart into a digit for each loop, and multiplies those by the strides. */
#include "jit/reduce/locate.h"

#include "jit/ir/flow.h"

static ir_value plus_times(ir_builder *b, ir_value sum, ir_value x, int64_t factor) {
    return ir_mul_add(b, x, ir_index(b, factor), sum);
}

rj_strip rj_locate_strip(const rj_reduce_emitter *e, ir_value unit) {
    ir_builder *b = e->b;
    const rj_plan *plan = e->plan;
    const rj_reduce_schedule *schedule = e->schedule;
    rj_strip strip = {ir_index(b, 0), ir_index(b, plan->out_start), ir_index(b, 0),
                      ir_index(b, schedule->strip_groups)};
    if (schedule->strip_loop == RJ_NO_LOOP)
        return strip;
    const int64_t groups = rj_panels_along(plan, &schedule->panel, schedule->strip_loop);
    strip.first_group = ir_mul(b, ir_take_digit(b, &unit, schedule->strips), strip.groups);
    if (groups % schedule->strip_groups != 0)
        strip.groups = ir_min(b, strip.groups, ir_sub(b, ir_index(b, groups), strip.first_group));
    for (int i = schedule->strip_loop + 1; i < plan->loop_count; i++) {
        const rj_loop *loop = &plan->loops[i];
        if (rj_is_reduced(loop))
            continue;
        ir_value at = ir_take_digit(b, &unit, loop->extent);
        strip.in = plus_times(b, strip.in, at, loop->in);
        strip.out = plus_times(b, strip.out, at, loop->out);
    }
    return strip;
}

rj_group rj_locate_group(const rj_reduce_emitter *e, const rj_strip *strip, ir_value group) {
    ir_builder *b = e->b;
    const rj_reduce_schedule *schedule = e->schedule;
    if (schedule->strip_loop == RJ_NO_LOOP)
        return (rj_group){strip->in, strip->out};
    const rj_loop *loop = &e->plan->loops[schedule->strip_loop];
    const int lanes = schedule->panel.lanes[schedule->strip_loop];
    ir_value at = ir_mul(b, ir_add(b, strip->first_group, group), ir_index(b, lanes));
    if (loop->extent % lanes != 0)
        at = ir_min(b, at, ir_index(b, loop->extent - lanes));
    return (rj_group){plus_times(b, strip->in, at, loop->in),
                      plus_times(b, strip->out, at, loop->out)};
}

/* The elements of a slice for each one along the block's loop. */
static int64_t inner_count(const rj_plan *plan, int block_loop) {
    int64_t count = 1;
    for (int i = 0; i < block_loop; i++)
        count *= rj_is_reduced(&plan->loops[i]) ? plan->loops[i].extent : 1;
    return count;
}

rj_block_view rj_locate_block(const rj_reduce_emitter *e, ir_value input, ir_value block) {
    ir_builder *b = e->b;
    const rj_plan *plan = e->plan;
    const rj_reduce_schedule *schedule = e->schedule;
    ir_value in = ir_index(b, plan->in_start);
    rj_block_view view = {.count = ir_index(b, plan->count),
                          .index = ir_index(b, plan->index_start)};
    for (int i = schedule->block_loop; i < plan->loop_count; i++) {
        const rj_loop *loop = &plan->loops[i];
        if (!rj_is_reduced(loop))
            continue;
        ir_value at =
            ir_take_digit(b, &block, i == schedule->block_loop ? schedule->slabs : loop->extent);
        if (i == schedule->block_loop) {
            const int64_t length = schedule->slab_steps * schedule->panel.lanes[i];
            const int64_t last = loop->extent - (schedule->slabs - 1) * length;
            const int64_t inner = inner_count(plan, i);
            view.is_last_slab = ir_equal(b, at, ir_index(b, schedule->slabs - 1));
            view.slab_steps =
                ir_select(b, view.is_last_slab, ir_index(b, last / schedule->panel.lanes[i]),
                          ir_index(b, schedule->slab_steps));
            view.count = ir_select(b, view.is_last_slab, ir_index(b, last * inner),
                                   ir_index(b, length * inner));
            at = ir_mul(b, at, ir_index(b, length));
        }
        in = plus_times(b, in, at, loop->in);
        view.index = plus_times(b, view.index, at, loop->index);
    }
    view.input = ir_offset(b, input, in, e->element_bytes);
    return view;
}

rj_block_view rj_view_in_group(const rj_reduce_emitter *e, rj_block_view view, rj_group group) {
    view.input = ir_offset(e->b, view.input, group.in, e->element_bytes);
    return view;
}
