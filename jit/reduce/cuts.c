/* Blocks and chunks follow from the reduced extents alone, since they decide the order of the
 * additions. Strips decide nothing of a result, so they adapt to the number of threads. */
#include "jit/reduce/cuts.h"

#include "shape/schedule/reduce/revisit.h"

ir_value rj_row_of(const rj_reduce_emitter *e, int row) {
    ir_builder *b = e->b;
    const rj_rows *rows = &e->schedule->panel.rows;
    if (!rows->repeats || row == 0)
        return ir_index(b, row);
    return ir_min(b, ir_index(b, row), ir_sub(b, e->nest.loops[rows->loop].extent, ir_index(b, 1)));
}

ir_value rj_bytes_along(const rj_reduce_emitter *e, int loop, rj_operand operand) {
    return ir_mul(e->b, rj_stride_value(&e->nest.loops[loop], operand),
                  ir_index(e->b, rj_stride_bytes(&e->plan->recipe, operand)));
}

static ir_value streams_of(ir_builder *b, const rj_reduce_schedule *s, ir_value call) {
    ir_value streams = ir_index(b, s->streams);
    if (!call || s->streams == 1 || s->streams_rows)
        return streams;
    return ir_min(b, streams, RJ_CALL_GET(b, call, most_streams));
}

void rj_open_nest(rj_reduce_emitter *e, ir_value call) {
    ir_builder *b = e->b;
    const rj_reduce_schedule *s = e->schedule;
    rj_load_plan(b, e->plan, call, &e->nest);
    if (rj_keeps(&s->numerics, RJ_TALLY_PARTITION))
        e->rate = rj_exp_rate_of(b, &s->numerics, e->nest.parameter_real);
    e->cuts = (rj_cut_values){streams_of(b, s, call), ir_index(b, s->slabs),
                              ir_index(b, s->blocks), ir_index(b, s->strip_groups),
                              ir_index(b, s->strips), ir_index(b, s->chunks)};
    if (call && s->blocks > 1) {
        e->cuts.slabs = RJ_CALL_GET(b, call, slabs);
        e->cuts.blocks = RJ_CALL_GET(b, call, blocks);
        e->cuts.chunks = RJ_CALL_GET(b, call, pieces.chunks);
    }
    if (call && s->strip_loop != RJ_NO_LOOP) {
        e->cuts.strip_groups = RJ_CALL_GET(b, call, strip_groups);
        e->cuts.strips = RJ_CALL_GET(b, call, strips);
    }
    const rj_rows *rows = &s->panel.rows;
    RJ_EACH_OPERAND(operand, &e->plan->recipe)
        for (int row = 0; rj_loads_by_rows(rows, operand) && row < s->panel.lanes[rows->loop];
             row++)
            e->row_bytes[operand][row] =
                ir_mul(b, rj_row_of(e, row), rj_bytes_along(e, rows->loop, operand));
}

/* The extents of the kept or the reduced loops outside `loop`, multiplied. */
static ir_value extents_outside(ir_builder *b, const rj_plan *plan, const rj_plan_values *nest,
                                int loop) {
    ir_value product = ir_index(b, 1);
    for (int i = loop + 1; i < plan->loop_count; i++)
        if (rj_is_reduced(&plan->loops[i]) == rj_is_reduced(&plan->loops[loop]))
            product = ir_mul(b, product, nest->loops[i].extent);
    return product;
}

/* Gives the chunks. */
static ir_value cut_slices(ir_builder *b, const rj_reduce_schedule *s, const rj_plan_values *nest,
                           ir_value call) {
    const int loop = s->block_loop;
    if (s->blocks == 1)
        return ir_index(b, 1);
    ir_value steps = ir_div(b, nest->loops[loop].extent, ir_index(b, s->panel.lanes[loop]));
    if (s->streams_span_loop) /* the steps that make no whole lap go with the last slab */
        steps = ir_sub(b, steps, ir_rem(b, steps, streams_of(b, s, call)));
    ir_value slabs = ir_ceil_div(b, steps, ir_index(b, s->slab_steps));
    ir_value blocks = ir_mul(b, slabs, extents_outside(b, s->plan, nest, loop));
    RJ_CALL_SET(b, call, slabs, slabs);
    RJ_CALL_SET(b, call, blocks, blocks);
    return ir_min(b, blocks, ir_index(b, RJ_MAX_CHUNKS));
}

/* As rj_cached_groups of shape/schedule/reduce/revisit.h, if a normalisation is to come back. */
static ir_value longest_strip(ir_builder *b, const rj_reduce_schedule *s,
                              const rj_plan_values *nest) {
    ir_value most = ir_index(b, s->strip_groups);
    if (!rj_revisits(s))
        return most;
    ir_value one = ir_index(b, 1);
    ir_value cached =
        ir_div(b, ir_index(b, rj_cached_elements(s) / s->panel.kept), ir_max(b, nest->count, one));
    return ir_select(b, ir_less(b, cached, ir_index(b, rj_groups_worth_caching(s))), most,
                     ir_min(b, most, ir_max(b, cached, one)));
}

/* Strips are of equal length, and as long as they may be. Gives the groups of each. */
static ir_value cut_outputs(ir_builder *b, const rj_reduce_schedule *s, const rj_plan_values *nest,
                            ir_value chunks, ir_value pieces, ir_value call) {
    const int loop = s->strip_loop;
    if (loop == RJ_NO_LOOP) {
        RJ_CALL_SET(b, call, pieces.units, ir_index(b, 1));
        return ir_index(b, 1);
    }
    ir_value groups = ir_ceil_div(b, nest->loops[loop].extent, ir_index(b, s->panel.lanes[loop]));
    ir_value outside = extents_outside(b, s->plan, nest, loop);
    ir_value wanted = ir_max(b, ir_ceil_div(b, groups, longest_strip(b, s, nest)),
                             ir_ceil_div(b, pieces, ir_mul(b, outside, chunks)));
    ir_value strip_groups = ir_ceil_div(b, groups, wanted);
    if (rj_fewest_groups(s) > 1)
        strip_groups = ir_max(b, strip_groups, ir_min(b, groups, ir_index(b, rj_fewest_groups(s))));
    ir_value strips = ir_ceil_div(b, groups, strip_groups);
    RJ_CALL_SET(b, call, strip_groups, strip_groups);
    RJ_CALL_SET(b, call, strips, strips);
    RJ_CALL_SET(b, call, pieces.units, ir_mul(b, strips, outside));
    return strip_groups;
}

void rj_cut_reduction(ir_builder *b, const rj_reduce_schedule *s, const rj_plan_values *nest,
                      ir_value pieces, ir_value call) {
    ir_value chunks = cut_slices(b, s, nest, call);
    ir_value groups = cut_outputs(b, s, nest, chunks, pieces, call);
    RJ_CALL_SET(b, call, pieces.chunks, chunks);
    if (s->blocks == 1)
        return;
    ir_value cells = ir_mul(b, groups, ir_index(b, s->cells.vectors));
    ir_value line = ir_index(b, RJ_STATE_ALIGNMENT);
    ir_value bytes = ir_mul(b, cells, ir_index(b, s->cell_layout.bytes));
    RJ_CALL_SET(b, call, pieces.state_cells, cells);
    RJ_CALL_SET(b, call, pieces.state_size, ir_mul(b, ir_ceil_div(b, bytes, line), line));
}
