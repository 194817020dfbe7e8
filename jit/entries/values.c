/* Loads, multiplies out and stores the numbers that have unknowns. */
#include "jit/entries/values.h"

ir_value rj_call_get(ir_builder *b, ir_value call, size_t offset, const char *name) {
    return ir_named(ir_load(b, ir_int_type(b, 64), ir_offset_by(b, call, (int64_t)offset)), name);
}

void rj_call_set(ir_builder *b, ir_value call, size_t offset, ir_value value) {
    LLVMBuildStore(b->builder, value, ir_offset_by(b, call, (int64_t)offset));
}

static size_t loop_offset(int loop, size_t field) {
    return offsetof(rj_call, loops) + (size_t)loop * sizeof(rj_loop) + field;
}

static size_t side_offset(int loop, rj_operand side) {
    return loop_offset(loop, offsetof(rj_loop, sides) + side * sizeof(int64_t));
}

static void load_parameter(ir_builder *b, const rj_recipe *recipe, ir_value call,
                           rj_plan_values *values) {
    values->parameter_real = values->parameter_whole = NULL;
    if (recipe->parameter_source == RJ_PARAMETER_IN_CALL) {
        values->parameter_real = ir_as_float(b, RJ_CALL_GET(b, call, parameter.real));
        values->parameter_whole = RJ_CALL_GET(b, call, parameter.whole);
    } else if (recipe->parameter_source == RJ_PARAMETER_IN_RECIPE) {
        values->parameter_real = ir_constant(ir_float_type(b, 64), recipe->parameter.real);
        values->parameter_whole = ir_index(b, recipe->parameter.whole);
    }
}

void rj_load_plan(ir_builder *b, const rj_plan *plan, ir_value call, rj_plan_values *values) {
    load_parameter(b, &plan->recipe, call, values);
    values->outputs = ir_index(b, plan->outputs);
    values->count = ir_index(b, plan->count);
    values->out_start = call && plan->flexible.out_start ? RJ_CALL_GET(b, call, out_start)
                                                         : ir_index(b, plan->out_start);
    values->index_start = call && plan->flexible.index_start ? RJ_CALL_GET(b, call, index_start)
                                                             : ir_index(b, plan->index_start);
    for (int i = 0; i < plan->loop_count; i++) {
        const rj_loop_unknowns unknowns = rj_unknowns_of(plan, i);
#define LOAD(field)                                                                          \
    (unknowns.field ? rj_call_get(b, call, loop_offset(i, offsetof(rj_loop, field)), #field) \
                    : ir_index(b, plan->loops[i].field))
        values->loops[i].extent = LOAD(extent);
        values->loops[i].in = LOAD(in);
        values->loops[i].out = LOAD(out);
        values->loops[i].index = LOAD(index);
        RJ_EACH_SIDE(side, &plan->recipe)
            values->loops[i].sides[side] =
                !unknowns.sides[side]         ? ir_index(b, plan->loops[i].sides[side])
                : rj_mirrors_data(plan, side) ? values->loops[i].in
                                              : rj_call_get(b, call, side_offset(i, side), "side");
        if (unknowns.extent && !rj_is_reduced(&plan->loops[i]))
            values->outputs = RJ_CALL_GET(b, call, outputs);
        else if (unknowns.extent && plan->count > 0)
            values->count = RJ_CALL_GET(b, call, count);
    }
}

typedef struct {
    ir_builder *b;
    ir_value shape;
    ir_value strides;
    ir_value call;
} arguments;

static ir_value multiply_out(const arguments *given, int64_t known, rj_unknowns unknowns,
                             size_t offset) {
    ir_builder *b = given->b;
    ir_value value = ir_index(b, known);
    for (int bit = 0; bit < RJ_UNKNOWN_BITS; bit++) {
        if (!(unknowns >> bit & 1))
            continue;
        ir_value entry = bit < RJ_MAX_FLEXIBLE_RANK
                             ? ir_offset_by(b, given->shape, 8 * bit)
                             : ir_offset_by(b, given->strides, 8 * (bit - RJ_MAX_FLEXIBLE_RANK));
        value = ir_mul(b, value, ir_load(b, ir_int_type(b, 64), entry));
    }
    if (unknowns)
        rj_call_set(b, given->call, offset, value);
    return value;
}

void rj_store_plan(ir_builder *b, const rj_plan *plan, ir_value shape, ir_value strides,
                   ir_value call, rj_plan_values *values) {
    const arguments given = {b, shape, strides, call};
    values->outputs = ir_index(b, plan->outputs > 0);
    values->count = ir_index(b, plan->count > 0);
    values->out_start = multiply_out(&given, plan->out_start, plan->flexible.out_start,
                                     offsetof(rj_call, out_start));
    values->index_start = multiply_out(&given, plan->index_start, plan->flexible.index_start,
                                       offsetof(rj_call, index_start));
    for (int i = 0; i < plan->loop_count; i++) {
#define STORE(field)                                                          \
    multiply_out(&given, plan->loops[i].field, plan->flexible.loops[i].field, \
                 loop_offset(i, offsetof(rj_loop, field)))
        values->loops[i].extent = STORE(extent);
        values->loops[i].in = STORE(in);
        values->loops[i].out = STORE(out);
        values->loops[i].index = STORE(index);
        RJ_EACH_SIDE(side, &plan->recipe)
            values->loops[i].sides[side] =
                multiply_out(&given, plan->loops[i].sides[side],
                             plan->flexible.loops[i].sides[side], side_offset(i, side));
        ir_value *product = rj_is_reduced(&plan->loops[i]) ? &values->count : &values->outputs;
        *product = ir_mul(b, *product, values->loops[i].extent);
    }
    RJ_CALL_SET(b, call, outputs, values->outputs);
    RJ_CALL_SET(b, call, count, values->count);
}
