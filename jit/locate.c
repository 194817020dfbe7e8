#include "jit/locate.h"

#include "jit/flow.h"

static ir_value plus_times(ir_builder *b, ir_value sum, ir_value x, int64_t factor) {
    return ir_mul_add(b, x, ir_index(b, factor), sum);
}

rj_strip rj_locate_strip(const rj_site *site, ir_value unit) {
    ir_builder *b = site->b;
    const rj_plan *plan = site->plan;
    const rj_nest *nest = site->nest;
    rj_strip strip = {ir_index(b, 0), ir_index(b, plan->out_start), ir_index(b, 0),
                      ir_index(b, nest->strip_groups)};
    if (nest->strip_loop == RJ_NO_LOOP)
        return strip;
    const int64_t groups = rj_tiles_along(plan, &nest->tile, nest->strip_loop);
    strip.first_group = ir_mul(b, ir_take_digit(b, &unit, nest->strips), strip.groups);
    if (groups % nest->strip_groups != 0)
        strip.groups = ir_min(b, strip.groups, ir_sub(b, ir_index(b, groups), strip.first_group));
    for (int i = nest->strip_loop + 1; i < plan->loop_count; i++) {
        const rj_loop *loop = &plan->loops[i];
        if (rj_is_reduced(loop))
            continue;
        ir_value at = ir_take_digit(b, &unit, loop->extent);
        strip.in = plus_times(b, strip.in, at, loop->in);
        strip.out = plus_times(b, strip.out, at, loop->out);
    }
    return strip;
}

rj_group rj_locate_group(const rj_site *site, const rj_strip *strip, ir_value group) {
    ir_builder *b = site->b;
    const rj_nest *nest = site->nest;
    if (nest->strip_loop == RJ_NO_LOOP)
        return (rj_group){strip->in, strip->out};
    const rj_loop *loop = &site->plan->loops[nest->strip_loop];
    const int lanes = nest->tile.lanes[nest->strip_loop];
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

rj_place rj_locate_block(const rj_site *site, ir_value input, ir_value block) {
    ir_builder *b = site->b;
    const rj_plan *plan = site->plan;
    const rj_nest *nest = site->nest;
    ir_value in = ir_index(b, plan->in_start);
    rj_place place = {.count = ir_index(b, plan->count), .index = ir_index(b, plan->index_start)};
    for (int i = nest->block_loop; i < plan->loop_count; i++) {
        const rj_loop *loop = &plan->loops[i];
        if (!rj_is_reduced(loop))
            continue;
        ir_value at = ir_take_digit(b, &block, i == nest->block_loop ? nest->slabs : loop->extent);
        if (i == nest->block_loop) {
            const int64_t length = nest->slab_steps * nest->tile.lanes[i];
            const int64_t last = loop->extent - (nest->slabs - 1) * length;
            const int64_t inner = inner_count(plan, i);
            place.is_last_slab = ir_equal(b, at, ir_index(b, nest->slabs - 1));
            place.slab_steps =
                ir_select(b, place.is_last_slab, ir_index(b, last / nest->tile.lanes[i]),
                          ir_index(b, nest->slab_steps));
            place.count = ir_select(b, place.is_last_slab, ir_index(b, last * inner),
                                    ir_index(b, length * inner));
            at = ir_mul(b, at, ir_index(b, length));
        }
        in = plus_times(b, in, at, loop->in);
        place.index = plus_times(b, place.index, at, loop->index);
    }
    place.input = ir_offset(b, input, in, site->element_bytes);
    return place;
}

rj_place rj_place_in_group(const rj_site *site, rj_place place, rj_group group) {
    place.input = ir_offset(site->b, place.input, group.in, site->element_bytes);
    return place;
}
