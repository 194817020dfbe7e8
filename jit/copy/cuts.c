/* A call's unit takes as much of each loop as it has room for, from the innermost outward. */
#include "jit/copy/cuts.h"

#include "shape/schedule/copy/units.h"

static size_t cut_offset(int loop) {
    return offsetof(rj_call, cuts) + (size_t)loop * sizeof((rj_call *)0)->cuts[0];
}

rj_copy_cut_values rj_load_copy_cut(ir_builder *b, const rj_copy_nest *nest, int loop,
                                    ir_value call) {
    const rj_copy_cut *cut = &nest->cuts[loop];
    if (!call)
        return (rj_copy_cut_values){ir_index(b, cut->block), ir_index(b, cut->blocks)};
    ir_value block = rj_call_get(b, call, cut_offset(loop), "block");
    return (rj_copy_cut_values){
        block, rj_call_get(b, call, cut_offset(loop) + sizeof cut->block, "blocks")};
}

void rj_cut_copy(ir_builder *b, const rj_schedule *schedule, const rj_plan_values *values,
                 ir_value call) {
    const rj_copy_nest *nest = &schedule->copy.nest;
    ir_value one = ir_index(b, 1);
    ir_value units = one;
    /* In panels. */
    ir_value room =
        ir_index(b, RJ_COPY_UNIT_BYTES / nest->panel.element_bytes / nest->panel.elements);
    for (int i = 0; i < schedule->plan->loop_count; i++) {
        if (nest->cuts[i].blocks == 1)
            continue;
        ir_value panel = ir_index(b, nest->panel.extents[i]);
        ir_value panels = ir_div(b, values->loops[i].extent, panel);
        ir_value taken = ir_min(b, ir_min(b, room, panels), ir_index(b, nest->most_panels[i]));
        ir_value blocks = ir_ceil_div(b, panels, taken);
        rj_call_set(b, call, cut_offset(i), ir_mul(b, taken, panel));
        rj_call_set(b, call, cut_offset(i) + sizeof(int64_t), blocks);
        units = ir_mul(b, units, blocks);
        room = ir_div(b, room, taken);
    }
    RJ_CALL_SET(b, call, pieces.units, units);
    RJ_CALL_SET(b, call, pieces.chunks, one);
}
