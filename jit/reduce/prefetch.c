/* Emits what the schedule says to prefetch, in each step and each lap. */
#include "jit/reduce/prefetch.h"

#include "jit/ir/flow.h"
#include "jit/reduce/cuts.h"
#include "jit/reduce/locate.h"
#include "jit/reduce/operands.h"
#include "shape/base/arith.h"

#include <stdlib.h>

/* In the data. Each unit's blocks come before the next unit's. */
static ir_value later_box(const rj_reduce_emitter *e, rj_addresses inputs, ir_value unit,
                          ir_value block, int64_t ahead) {
    ir_builder *b = e->b;
    ir_value number = ir_add(b, block, ir_index(b, ahead));
    ir_value later_block = ir_take_digit(b, &number, e->cuts.blocks);
    const rj_strip strip = rj_locate_strip(e, ir_add(b, unit, number));
    return rj_view_in_group(e, rj_locate_block(e, inputs, later_block),
                            rj_locate_group(e, &strip, ir_index(b, 0)))
        .inputs.of[RJ_OPERAND_DATA];
}

static ir_value bytes_between(ir_builder *b, ir_value from, ir_value to) {
    return ir_sub(b, ir_address_bits(b, to), ir_address_bits(b, from));
}

rj_prefetcher rj_prefetch_begin(const rj_reduce_emitter *e, rj_addresses inputs, rj_addresses box,
                                ir_value unit, ir_value block) {
    ir_builder *b = e->b;
    const rj_prefetch *fetch = &e->schedule->prefetch;
    if (fetch->kind == RJ_FETCH_NEXT_GROUPS && !e->schedule->variant)
        return (rj_prefetcher){
            .cursor =
                ir_variable(b, ir_offset_by(b, box.of[RJ_OPERAND_DATA], fetch->ahead), "cursor")};
    if (fetch->kind == RJ_FETCH_NEXT_BOX)
        return (rj_prefetcher){.distance = bytes_between(b, box.of[RJ_OPERAND_DATA],
                                                         later_box(e, inputs, unit, block, 1))};
    if (fetch->kind != RJ_FETCH_LATER_BOX)
        return (rj_prefetcher){0};
    ir_value later = later_box(e, inputs, unit, block, fetch->ahead);
    return (rj_prefetcher){
        .cursor = ir_variable(b, later, "cursor"),
        .left = fetch->pitch ? ir_variable(b, ir_index(b, fetch->run_steps), "left") : NULL};
}

static ir_value bytes_to_next_row(const rj_reduce_emitter *e, int loop) {
    return ir_mul(e->b, rj_bytes_along(e, loop, RJ_OPERAND_DATA),
                  ir_index(e->b, e->schedule->panel.lanes[loop]));
}

/* Only the call knows whether a variant's next row is too near to be fetched in time. */
static ir_value bytes_to_later_row(const rj_reduce_emitter *e, const rj_prefetch *fetch) {
    ir_builder *b = e->b;
    ir_value next = bytes_to_next_row(e, fetch->row_loop);
    if (!fetch->ahead)
        return next;
    return ir_select(b, ir_less(b, next, ir_index(b, fetch->ahead / 4)), ir_index(b, fetch->ahead),
                     next);
}

rj_prefetcher rj_prefetch_group(const rj_reduce_emitter *e, const rj_block_view *view) {
    ir_builder *b = e->b;
    const rj_reduce_schedule *s = e->schedule;
    const rj_prefetch *fetch = &s->prefetch;
    if (fetch->kind == RJ_FETCH_ALONG_RUNS) /* a call with fewer streams fetches further in each */
        return (rj_prefetcher){
            .distance = ir_div(b, ir_index(b, fetch->ahead * s->streams), e->cuts.streams)};
    if (fetch->kind == RJ_FETCH_NEXT_ROW)
        return (rj_prefetcher){.distance = bytes_to_later_row(e, fetch)};
    if (fetch->kind != RJ_FETCH_NEXT_GROUPS || !s->variant)
        return view->prefetcher;
    const rj_rows *rows = &s->panel.rows;
    ir_value start = ir_offset_by(b, view->inputs.of[RJ_OPERAND_DATA], fetch->ahead);
    if (rows->in)
        start = ir_offset(b, start, bytes_to_next_row(e, rows->loop), 1);
    return (rj_prefetcher){.cursor = ir_variable(b, start, "cursor")};
}

static bool is_fetched(const rj_reduce_emitter *e, rj_operand operand) {
    return operand == RJ_OPERAND_DATA || rj_mirrors_data(e->plan, operand);
}

/* Where an operand has the element that lies `distance` bytes beyond the panel in the data. */
static ir_value beyond(const rj_reduce_emitter *e, rj_operand operand, rj_addresses panel,
                       ir_value distance) {
    const rj_recipe *recipe = &e->plan->recipe;
    const int data_bytes = rj_stride_bytes(recipe, RJ_OPERAND_DATA);
    const int bytes = rj_stride_bytes(recipe, operand);
    if (bytes < data_bytes)
        distance = ir_shift_right(e->b, distance, rj_floor_log2(data_bytes / bytes), true);
    return ir_offset(e->b, panel.of[operand], distance, rj_max(bytes / data_bytes, 1));
}

static void prefetch_lanes(const rj_reduce_emitter *e, rj_operand operand, ir_value panel,
                           int level) {
    int64_t line = -RJ_LINE_BYTES;
    int row = 0;
    for (int i = 0; i < e->schedule->lanes.count; i++) {
        const rj_lane *lane = &e->schedule->lanes.at[i];
        const int64_t at = lane->in * rj_stride_bytes(&e->plan->recipe, operand);
        if (lane->load_rows[operand] == row && llabs(at - line) < RJ_LINE_BYTES)
            continue;
        line = at > line && at - line < 2 * RJ_LINE_BYTES ? line + RJ_LINE_BYTES : at;
        row = lane->load_rows[operand];
        ir_value start = row ? ir_offset(e->b, panel, e->row_bytes[operand][row], 1) : panel;
        ir_prefetch(e->b, ir_offset_by(e->b, start, line), level);
    }
}

static void prefetch_panel(const rj_reduce_emitter *e, rj_addresses panel, ir_value distance,
                           int level) {
    RJ_EACH_OPERAND(operand, &e->plan->recipe)
        if (is_fetched(e, operand))
            prefetch_lanes(e, operand, beyond(e, operand, panel, distance), level);
}

static void prefetch_at_cursor(const rj_reduce_emitter *e, rj_addresses panel, ir_value cursor) {
    ir_builder *b = e->b;
    const rj_recipe *recipe = &e->plan->recipe;
    const rj_prefetch *fetch = &e->schedule->prefetch;
    ir_value distance = bytes_between(b, panel.of[RJ_OPERAND_DATA], cursor);
    RJ_EACH_OPERAND(operand, recipe) {
        if (!is_fetched(e, operand))
            continue;
        ir_value start = operand == RJ_OPERAND_DATA ? cursor : beyond(e, operand, panel, distance);
        const int64_t bytes = rj_ceil_div(fetch->step_bytes * rj_stride_bytes(recipe, operand),
                                          rj_stride_bytes(recipe, RJ_OPERAND_DATA));
        for (int64_t line = 0; line < bytes; line += RJ_LINE_BYTES)
            ir_prefetch(b, ir_offset_by(b, start, line), fetch->level);
    }
}

static void move_cursor(const rj_reduce_emitter *e, const rj_prefetcher *prefetcher,
                        rj_addresses panel) {
    ir_builder *b = e->b;
    const rj_prefetch *fetch = &e->schedule->prefetch;
    ir_value cursor = LLVMBuildFreeze(b->builder, ir_get(b, prefetcher->cursor), "");
    prefetch_at_cursor(e, panel, cursor);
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

void rj_prefetch_step(const rj_reduce_emitter *e, const rj_prefetcher *prefetcher,
                      rj_addresses panel) {
    if (prefetcher->cursor)
        move_cursor(e, prefetcher, panel);
    else if (prefetcher->distance)
        prefetch_panel(e, panel, prefetcher->distance, e->schedule->prefetch.level);
}

/* The hardware follows a stream only while it takes whole rows. */
void rj_prefetch_lap(const rj_reduce_emitter *e, rj_addresses group, int loop,
                     const ir_value *rows) {
    ir_builder *b = e->b;
    const rj_prefetch *fetch = &e->schedule->prefetch;
    ir_value takes_part_rows = ir_greater(b, e->cuts.strips, ir_index(b, 1));
    ir_value distance = bytes_to_next_row(e, loop);
    ir_branch branch = fetch->kind ? NULL : ir_if_begin(b, "part_rows", takes_part_rows);
    if (fetch->kind)
        distance = ir_select(b, takes_part_rows, distance, ir_index(b, fetch->ahead));
    for (int i = 0; i < e->schedule->streams; i++) {
        const rj_offsets row = rj_move_along(e, rj_no_offsets(e), loop, rows[i]);
        prefetch_panel(e, rj_addresses_at(e, group, row), distance, fetch->kind ? fetch->level : 2);
    }
    if (branch)
        ir_if_end(b, branch);
}
