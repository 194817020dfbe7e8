/* The two loops of the laps: down the streams, and across the strip. */
#include "jit/reduce/laps.h"

#include "jit/ir/flow.h"
#include "jit/reduce/block.h"
#include "jit/reduce/prefetch.h"
#include "jit/reduce/steps.h"
#include "shape/schedule/reduce/measure.h"

#include <string.h>

static rj_parked park_strip(const rj_reduce_emitter *e, const rj_block_view *box,
                            const rj_strip *strip, rj_cells *adjustments) {
    ir_builder *b = e->b;
    rj_parked parked = {.memory = ir_stack_buffer(b, 0, "")};
    ir_value cursor = ir_variable(b, parked.memory, "accumulators");
    ir_loop group = ir_loop_begin(b, "park", ir_index(b, 0), strip->groups);
    const rj_block_view view = rj_view_in_group(e, *box, rj_locate_group(e, strip, group.index));
    memset(adjustments, 0, sizeof *adjustments);
    rj_choose_adjustments(e, &view, NULL, adjustments);
    parked.group_bytes = rj_park_group(e, adjustments, ir_get(b, cursor));
    ir_set(b, cursor, ir_offset_by(b, ir_get(b, cursor), parked.group_bytes));
    ir_loop_end(b, &group);
    parked.memory = ir_resize_stack_buffer(
        b, parked.memory, e->schedule->strip_groups * parked.group_bytes, "parked");
    return parked;
}

rj_parked rj_emit_laps(const rj_reduce_emitter *emitter, const rj_block_view *box,
                       const rj_strip *strip, rj_cells *room) {
    rj_reduce_emitter e = *emitter;
    ir_builder *b = e.b;
    e.is_quick_look = e.schedule->has_quick_look;
    const rj_parked parked = park_strip(&e, box, strip, room);
    e.has_passed_masks = e.schedule->skips_masked_rows;
    const int loop = rj_stepping_loop(e.schedule, 0);
    const rj_laps laps = rj_laps_of(&e, box, loop);

    ir_branch some = ir_if_begin(b, "laps", ir_greater(b, laps.count, ir_index(b, 0)));
    ir_loop lap = ir_loop_begin(b, "lap", ir_index(b, 0), laps.count);
    ir_value rows[RJ_MAX_STREAMS];
    for (int i = 0; i < e.schedule->streams; i++)
        rows[i] = ir_mul_add(b, laps.gap, ir_index(b, i), lap.index);
    ir_loop group = ir_loop_begin(b, "group", ir_index(b, 0), strip->groups);
    rj_block_view view = rj_view_in_group(&e, *box, rj_locate_group(&e, strip, group.index));
    view.parked = ir_offset(b, parked.memory, group.index, parked.group_bytes);
    rj_prefetch_lap(&e, view.inputs, loop, rows);
    rj_emit_lap_steps(&e, &view, room, loop, rows);
    ir_loop_end(b, &group);
    ir_loop_end(b, &lap);
    ir_if_end(b, some);
    return parked;
}
