/* From the number of a unit to the extents of its box, and to where that lies in each array. */
#include "jit/normalize/box.h"

#include "jit/ir/flow.h"
#include "shape/schedule/normalize/arrays.h"

bool rj_box_steps_along(const rj_normalize_emitter *n, const rj_write_box *box, int loop) {
    return box->extents[loop] != ir_index(n->b, n->schedule->panel.lanes[loop]);
}

int rj_array_bytes(const rj_normalize_emitter *n, int array) {
    const rj_recipe *recipe = &n->schedule->plan->recipe;
    return array < RJ_OPERAND_END     ? rj_stride_bytes(recipe, array)
           : array == RJ_ARRAY_RESULT ? rj_dtypes[recipe->out_dtypes[0]].bytes
                                      : n->schedule->real_bits / 8;
}

ir_value rj_array_address(const rj_normalize_emitter *n, int array, rj_array_offsets at) {
    return ir_offset(n->b, n->arrays[array], at.of[array], rj_array_bytes(n, array));
}

ir_value rj_array_stride_value(const rj_normalize_emitter *n, int array, int loop) {
    const rj_loop_values *strides = &n->nest.loops[loop];
    if (rj_array_stride_is_known(n->schedule, array, loop))
        return ir_index(n->b, rj_array_stride(n->schedule, array, loop));
    return array == RJ_ARRAY_RESULT  ? strides->index
           : array == RJ_ARRAY_STATS ? strides->out
                                     : rj_stride_value(strides, array);
}

static rj_array_offsets move_below(const rj_normalize_emitter *n, int end, rj_array_offsets from,
                                   int loop, ir_value elements) {
    for (int array = 0; array < end; array++) {
        ir_value stride = rj_array_stride_value(n, array, loop);
        if (!LLVMIsNull(stride))
            from.of[array] = ir_mul_add(n->b, elements, stride, from.of[array]);
    }
    return from;
}

rj_array_offsets rj_move_arrays(const rj_normalize_emitter *n, rj_array_offsets from, int loop,
                                ir_value elements) {
    return move_below(n, RJ_ARRAY_END, from, loop, elements);
}

/* The arrays on the stack begin anew with each strip. */
static void move_to_strip(const rj_normalize_emitter *n, int loop, ir_value elements,
                          rj_write_box *box) {
    box->start = move_below(n, RJ_ARRAY_FACTORS, box->start, loop, elements);
}

static void take_strip(const rj_normalize_emitter *n, const rj_strip *strip, rj_write_box *box) {
    ir_builder *b = n->b;
    const int loop = n->reduce->schedule->strip_loop;
    const int lanes = n->reduce->schedule->panel.lanes[loop];
    ir_value extent = n->nest.loops[loop].extent;
    ir_value begin = rj_locate_group(n->reduce, strip, ir_index(b, 0)).place;
    move_to_strip(n, loop, begin, box);
    if (lanes == 1 || LLVMIsNull(ir_rem(b, extent, ir_index(b, lanes)))) {
        box->extents[loop] = ir_mul(b, strip->groups, ir_index(b, lanes));
        box->has_tail[loop] = lanes % n->schedule->panel.lanes[loop] != 0;
        return;
    }
    ir_value covered = ir_mul(b, ir_add(b, strip->first_group, strip->groups), ir_index(b, lanes));
    ir_value end = ir_select(b, ir_less(b, covered, extent),
                             rj_locate_group(n->reduce, strip, strip->groups).place, extent);
    box->extents[loop] = ir_sub(b, end, begin);
    box->has_tail[loop] = true;
}

rj_write_box rj_box_of_strip(const rj_normalize_emitter *n, const rj_strip *strip, ir_value unit) {
    ir_builder *b = n->b;
    const rj_plan *plan = n->schedule->plan;
    const int strip_loop = n->reduce->schedule->strip_loop;
    rj_write_box box = {0};
    for (int array = 0; array < RJ_ARRAY_END; array++)
        box.start.of[array] = ir_index(b, array < RJ_OPERAND_END ? plan->in_starts[array] : 0);
    box.start.of[RJ_ARRAY_RESULT] = n->nest.index_start;
    box.start.of[RJ_ARRAY_STATS] = n->nest.out_start;

    for (int i = 0; i < plan->loop_count; i++) {
        ir_value extent = n->nest.loops[i].extent;
        if (i == strip_loop) {
            ir_take_digit(b, &unit, n->reduce->cuts.strips);
            take_strip(n, strip, &box);
        } else if (i > strip_loop && !rj_is_reduced(&plan->loops[i])) {
            move_to_strip(n, i, ir_take_digit(b, &unit, extent), &box);
            box.extents[i] = ir_index(b, 1);
        } else {
            box.extents[i] = extent;
            box.has_tail[i] =
                !LLVMIsNull(ir_rem(b, extent, ir_index(b, n->schedule->panel.lanes[i])));
        }
    }
    return box;
}

/* Each part is a whole number of steps, and the last has the tail too. */
ir_value rj_narrow_box(const rj_normalize_emitter *n, ir_value begin, ir_value end, ir_value parts,
                       rj_write_box *box) {
    ir_builder *b = n->b;
    const int loop = n->reduce->schedule->block_loop;
    ir_value lanes = ir_index(b, n->schedule->panel.lanes[loop]);
    ir_value steps = ir_div(b, box->extents[loop], lanes);
    ir_value first = ir_mul(b, ir_div(b, ir_mul(b, begin, steps), parts), lanes);
    ir_value last = ir_select(b, ir_equal(b, end, parts), box->extents[loop],
                              ir_mul(b, ir_div(b, ir_mul(b, end, steps), parts), lanes));
    box->start = rj_move_arrays(n, box->start, loop, first);
    box->extents[loop] = ir_sub(b, last, first);
    return ir_less(b, first, last);
}
