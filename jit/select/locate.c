/* Takes the number of a line or of a run apart, into an index for each loop. */
#include "jit/select/locate.h"

rj_addresses rj_step_along(const rj_select_emitter *e, rj_addresses from,
                           const rj_loop_values *loop, ir_value steps) {
    RJ_EACH_OPERAND(operand, e->recipe)
        from.of[operand] = ir_stride(e->b, from.of[operand], steps, rj_stride_value(loop, operand),
                                     rj_stride_bytes(e->recipe, operand));
    return from;
}

static rj_location move(const rj_select_emitter *e, rj_location from, const rj_loop_values *loop,
                        ir_value steps) {
    return (rj_location){rj_step_along(e, from.in, loop, steps),
                         ir_mul_add(e->b, steps, loop->out, from.out)};
}

/* `number` counts through the kept or the reduced loops, other than the schedule's own. */
static rj_location move_by_number(const rj_select_emitter *e, rj_location from, bool reduced,
                                  ir_value number) {
    const int own = reduced ? e->schedule->reduced_loop : e->schedule->kept_loop;
    const rj_loop_values *last = NULL;
    for (int i = 0; i < e->plan->loop_count; i++) {
        if (i == own || rj_is_reduced(&e->plan->loops[i]) != reduced)
            continue;
        if (last)
            from = move(e, from, last, ir_take_digit(e->b, &number, last->extent));
        last = &e->nest.loops[i];
    }
    return last ? move(e, from, last, number) : from;
}

ir_value rj_groups_in_line(const rj_select_emitter *e) {
    return ir_ceil_div(e->b, e->kept.extent, ir_index(e->b, e->schedule->slices));
}

rj_location rj_locate_line(const rj_select_emitter *e, ir_value inputs, ir_value line) {
    rj_location start = {.out = e->nest.out_start};
    RJ_EACH_OPERAND(operand, e->recipe) {
        ir_value input = ir_load_pointer(e->b, inputs, e->recipe->storage[operand].input,
                                         rj_operand_name(operand));
        start.in.of[operand] = ir_offset_by(
            e->b, input, e->plan->in_starts[operand] * rj_stride_bytes(e->recipe, operand));
    }
    return move_by_number(e, start, false, line);
}

rj_location rj_group_of_line(const rj_select_emitter *e, rj_location line, ir_value group) {
    ir_builder *b = e->b;
    ir_value slices = ir_index(b, e->schedule->slices);
    return move(e, line, &e->kept,
                ir_min(b, ir_mul(b, group, slices), ir_sub(b, e->kept.extent, slices)));
}

rj_addresses rj_locate_run(const rj_select_emitter *e, rj_addresses slice, ir_value run) {
    return move_by_number(e, (rj_location){slice, ir_index(e->b, 0)}, true, run).in;
}
