/* Aims the prefetcher at a later box, and moves it on in each step. */
#include "jit/reduce/prefetch.h"

#include "jit/ir/flow.h"
#include "jit/reduce/locate.h"

#include <stdlib.h>

rj_prefetcher rj_prefetch_begin(const rj_reduce_emitter *e, ir_value input, ir_value box,
                                ir_value unit, ir_value block) {
    ir_builder *b = e->b;
    const rj_prefetch *ahead = &e->schedule->prefetch;
    if (ahead->boxes == 0 || (e->schedule->variant && ahead->near_bytes) || ahead->next_row)
        return (rj_prefetcher){0};
    if (ahead->near_bytes)
        return (rj_prefetcher){
            .cursor = ir_variable(b, ir_offset_by(b, box, ahead->near_bytes), "cursor")};
    ir_value number = ir_add(b, block, ir_index(b, ahead->boxes));
    ir_value later_block = ir_take_digit(b, &number, e->cuts.blocks);
    const rj_strip strip = rj_locate_strip(e, ir_add(b, unit, number));
    ir_value later = rj_view_in_group(e, rj_locate_block(e, input, later_block),
                                      rj_locate_group(e, &strip, ir_index(b, 0)))
                         .input;
    return (rj_prefetcher){
        .cursor = ir_variable(b, later, "cursor"),
        .left = ahead->pitch ? ir_variable(b, ir_index(b, ahead->run_steps), "left") : NULL};
}

rj_prefetcher rj_prefetch_group(const rj_reduce_emitter *e, const rj_block_view *view) {
    ir_builder *b = e->b;
    const rj_reduce_schedule *s = e->schedule;
    if (s->prefetch.next_row)
        return (rj_prefetcher){.distance =
                                   ir_mul(b, e->nest.loops[1].in, ir_index(b, e->element_bytes))};
    if (!s->prefetch.near_bytes || !s->variant)
        return view->prefetcher;
    const rj_rows *rows = &s->panel.rows;
    ir_value start = ir_offset_by(b, view->input, s->prefetch.near_bytes);
    if (rows->in)
        start = ir_stride(b, start, ir_index(b, s->panel.lanes[rows->loop]),
                          e->nest.loops[rows->loop].in, e->element_bytes);
    return (rj_prefetcher){.cursor = ir_variable(b, start, "cursor")};
}

static void prefetch_panel(const rj_reduce_emitter *e, ir_value panel) {
    int64_t line = -RJ_LINE_BYTES;
    for (int i = 0; i < e->schedule->lanes.count; i++) {
        const int64_t at = e->schedule->lanes.at[i].in * e->element_bytes;
        if (llabs(at - line) < RJ_LINE_BYTES)
            continue;
        line = at > line && at - line < 2 * RJ_LINE_BYTES ? line + RJ_LINE_BYTES : at;
        ir_prefetch(e->b, ir_offset_by(e->b, panel, line), 2);
    }
}

static void move_cursor(const rj_reduce_emitter *e, const rj_prefetcher *prefetcher) {
    ir_builder *b = e->b;
    const rj_prefetch *ahead = &e->schedule->prefetch;
    ir_value cursor = LLVMBuildFreeze(b->builder, ir_get(b, prefetcher->cursor), "");
    for (int64_t line = 0; line < ahead->step_bytes; line += RJ_LINE_BYTES)
        ir_prefetch(b, ir_offset_by(b, cursor, line), ahead->near_bytes ? 1 : 2);
    ir_value move = ir_index(b, ahead->step_bytes);
    if (prefetcher->left) {
        ir_value left = ir_sub(b, ir_get(b, prefetcher->left), ir_index(b, 1));
        ir_value ends = ir_equal(b, left, ir_index(b, 0));
        ir_set(b, prefetcher->left, ir_select(b, ends, ir_index(b, ahead->run_steps), left));
        move = ir_select(
            b, ends, ir_index(b, ahead->pitch - (ahead->run_steps - 1) * ahead->step_bytes), move);
    }
    ir_set(b, prefetcher->cursor, ir_offset(b, cursor, move, 1));
}

void rj_prefetch_step(const rj_reduce_emitter *e, const rj_prefetcher *prefetcher, ir_value panel) {
    if (prefetcher->cursor)
        move_cursor(e, prefetcher);
    else if (prefetcher->distance)
        prefetch_panel(e, ir_offset(e->b, panel, prefetcher->distance, 1));
}
