/* Emits what the schedule says to prefetch, in each step and each lap. */
#include "jit/reduce/prefetch.h"

#include "jit/ir/flow.h"
#include "jit/reduce/locate.h"

#include <stdlib.h>

rj_prefetcher rj_prefetch_begin(const rj_reduce_emitter *e, ir_value input, ir_value box,
                                ir_value unit, ir_value block) {
    ir_builder *b = e->b;
    const rj_prefetch *fetch = &e->schedule->prefetch;
    if (fetch->kind == RJ_FETCH_NEXT_GROUPS && !e->schedule->variant)
        return (rj_prefetcher){.cursor =
                                   ir_variable(b, ir_offset_by(b, box, fetch->ahead), "cursor")};
    if (fetch->kind != RJ_FETCH_LATER_BOX)
        return (rj_prefetcher){0};
    ir_value number = ir_add(b, block, ir_index(b, fetch->ahead));
    ir_value later_block = ir_take_digit(b, &number, e->cuts.blocks);
    const rj_strip strip = rj_locate_strip(e, ir_add(b, unit, number));
    ir_value later = rj_view_in_group(e, rj_locate_block(e, input, later_block),
                                      rj_locate_group(e, &strip, ir_index(b, 0)))
                         .input;
    return (rj_prefetcher){
        .cursor = ir_variable(b, later, "cursor"),
        .left = fetch->pitch ? ir_variable(b, ir_index(b, fetch->run_steps), "left") : NULL};
}

static ir_value bytes_to_next_row(const rj_reduce_emitter *e, int loop) {
    const int64_t bytes = (int64_t)e->schedule->panel.lanes[loop] * e->element_bytes;
    return ir_mul(e->b, e->nest.loops[loop].in, ir_index(e->b, bytes));
}

rj_prefetcher rj_prefetch_group(const rj_reduce_emitter *e, const rj_block_view *view) {
    ir_builder *b = e->b;
    const rj_reduce_schedule *s = e->schedule;
    const rj_prefetch *fetch = &s->prefetch;
    if (fetch->kind == RJ_FETCH_ALONG_RUNS) /* a call with fewer streams fetches further in each */
        return (rj_prefetcher){
            .distance = ir_div(b, ir_index(b, fetch->ahead * s->streams), e->cuts.streams)};
    if (fetch->kind == RJ_FETCH_NEXT_ROW)
        return (rj_prefetcher){.distance = bytes_to_next_row(e, fetch->row_loop)};
    if (fetch->kind != RJ_FETCH_NEXT_GROUPS || !s->variant)
        return view->prefetcher;
    const rj_rows *rows = &s->panel.rows;
    ir_value start = ir_offset_by(b, view->input, fetch->ahead);
    if (rows->in)
        start = ir_stride(b, start, ir_index(b, s->panel.lanes[rows->loop]),
                          e->nest.loops[rows->loop].in, e->element_bytes);
    return (rj_prefetcher){.cursor = ir_variable(b, start, "cursor")};
}

static void prefetch_panel(const rj_reduce_emitter *e, ir_value panel, int level) {
    int64_t line = -RJ_LINE_BYTES;
    for (int i = 0; i < e->schedule->lanes.count; i++) {
        const int64_t at = e->schedule->lanes.at[i].in * e->element_bytes;
        if (llabs(at - line) < RJ_LINE_BYTES)
            continue;
        line = at > line && at - line < 2 * RJ_LINE_BYTES ? line + RJ_LINE_BYTES : at;
        ir_prefetch(e->b, ir_offset_by(e->b, panel, line), level);
    }
}

static void move_cursor(const rj_reduce_emitter *e, const rj_prefetcher *prefetcher) {
    ir_builder *b = e->b;
    const rj_prefetch *fetch = &e->schedule->prefetch;
    ir_value cursor = LLVMBuildFreeze(b->builder, ir_get(b, prefetcher->cursor), "");
    for (int64_t line = 0; line < fetch->step_bytes; line += RJ_LINE_BYTES)
        ir_prefetch(b, ir_offset_by(b, cursor, line), fetch->level);
    ir_value move = ir_index(b, fetch->step_bytes);
    if (prefetcher->left) {
        ir_value left = ir_sub(b, ir_get(b, prefetcher->left), ir_index(b, 1));
        ir_value ends = ir_equal(b, left, ir_index(b, 0));
        ir_set(b, prefetcher->left, ir_select(b, ends, ir_index(b, fetch->run_steps), left));
        move = ir_select(
            b, ends, ir_index(b, fetch->pitch - (fetch->run_steps - 1) * fetch->step_bytes), move);
    }
    ir_set(b, prefetcher->cursor, ir_offset(b, cursor, move, 1));
}

void rj_prefetch_step(const rj_reduce_emitter *e, const rj_prefetcher *prefetcher, ir_value panel) {
    if (prefetcher->cursor)
        move_cursor(e, prefetcher);
    else if (prefetcher->distance)
        prefetch_panel(e, ir_offset(e->b, panel, prefetcher->distance, 1),
                       e->schedule->prefetch.level);
}

/* The hardware follows a stream only while it takes whole rows. */
void rj_prefetch_lap(const rj_reduce_emitter *e, ir_value group, int loop, const ir_value *rows) {
    ir_builder *b = e->b;
    const rj_prefetch *fetch = &e->schedule->prefetch;
    ir_value takes_part_rows = ir_greater(b, e->cuts.strips, ir_index(b, 1));
    ir_value distance = bytes_to_next_row(e, loop);
    ir_branch branch = fetch->kind ? NULL : ir_if_begin(b, "part_rows", takes_part_rows);
    if (fetch->kind)
        distance = ir_select(b, takes_part_rows, distance, ir_index(b, fetch->ahead));
    for (int i = 0; i < e->schedule->streams; i++) {
        ir_value panel = ir_stride(b, group, rows[i], e->nest.loops[loop].in, e->element_bytes);
        prefetch_panel(e, ir_offset(b, panel, distance, 1), fetch->kind ? fetch->level : 2);
    }
    if (branch)
        ir_if_end(b, branch);
}
