/* Each operand has strides of its own, and may lie in its own way. A sample hides all of that. */
#include "jit/reduce/operands.h"

#include "jit/ir/convert.h"
#include "jit/ir/flow.h"
#include "jit/ir/vector.h"
#include "shape/schedule/reduce/loads.h"

rj_addresses rj_load_inputs(const rj_reduce_emitter *e, ir_value array) {
    const rj_recipe *recipe = &e->plan->recipe;
    rj_addresses inputs = {0};
    RJ_EACH_OPERAND(operand, recipe)
        inputs.of[operand] =
            ir_load_pointer(e->b, array, recipe->storage[operand].input, rj_operand_name(operand));
    return inputs;
}

rj_offsets rj_no_offsets(const rj_reduce_emitter *e) {
    rj_offsets zeros = {0};
    RJ_EACH_OPERAND(operand, &e->plan->recipe)
        zeros.of[operand] = ir_index(e->b, 0);
    return zeros;
}

rj_offsets rj_move_along(const rj_reduce_emitter *e, rj_offsets from, int loop, ir_value elements) {
    RJ_EACH_OPERAND(operand, &e->plan->recipe) {
        ir_value stride = rj_stride_value(&e->nest.loops[loop], operand);
        if (!LLVMIsNull(stride))
            from.of[operand] = ir_mul_add(e->b, elements, stride, from.of[operand]);
    }
    return from;
}

rj_addresses rj_addresses_at(const rj_reduce_emitter *e, rj_addresses from, rj_offsets offsets) {
    const rj_recipe *recipe = &e->plan->recipe;
    RJ_EACH_OPERAND(operand, recipe)
        from.of[operand] = ir_offset(e->b, from.of[operand], offsets.of[operand],
                                     rj_stride_bytes(recipe, operand));
    return from;
}

/* A normalisation may write over its data. */
ir_value rj_load_elements(ir_builder *b, const rj_recipe *recipe, rj_operand operand,
                          const ir_value *rows, const rj_windows *windows) {
    ir_type lane = ir_element_type(b, rj_operand_dtype(recipe, operand));
    ir_value loaded =
        ir_load_windows(b, lane, rows, windows, !recipe->norm || operand != RJ_OPERAND_DATA);
    return recipe->storage[operand].is_swapped ? ir_swap_bytes(b, loaded) : loaded;
}

/* One vector of a list of lanes. */
typedef struct {
    const rj_reduce_emitter *emitter;
    rj_addresses panel;
    const rj_lanes *lanes;
    rj_packing packing;
    int vector;
} source;

static ir_value load(const source *from, rj_operand operand) {
    const rj_reduce_emitter *e = from->emitter;
    const rj_windows windows =
        rj_windows_of(e->schedule, operand, from->lanes, from->packing, from->vector);
    ir_value panel = from->panel.of[operand];
    ir_value rows[RJ_MAX_ROWS] = {panel};
    for (int i = 0; i < windows.count; i++)
        if (!rows[windows.rows[i]])
            rows[windows.rows[i]] =
                ir_offset(e->b, panel, e->row_bytes[operand][windows.rows[i]], 1);
    return rj_load_elements(e->b, &e->plan->recipe, operand, rows, &windows);
}

ir_value rj_lets_through(ir_builder *b, rj_operand mask, ir_value flags) {
    return (mask == RJ_OPERAND_MASK ? ir_unequal : ir_equal)(b, flags, ir_like(flags, 0));
}

/* A batch of a masked accumulator may come with no mask. */
static ir_value load_masked(const source *from, ir_value elements) {
    ir_builder *b = from->emitter->b;
    const rj_recipe *recipe = &from->emitter->plan->recipe;
    ir_value used = ir_constant_bits(ir_type_like(elements, ir_int_type(b, 1)), true);
    RJ_EACH_MASK(mask, recipe)
        if (!from->emitter->has_passed_masks)
            used = ir_and(b, used, rj_lets_through(b, mask, load(from, mask)));
    if (recipe->is_of_times && recipe->skip_nan)
        used = ir_and(b, used, ir_not(b, rj_is_nat(b, elements)));
    return ir_named(ir_not(b, used), "masked");
}

static rj_sample load_sample(const source *from) {
    const rj_numerics *numerics = &from->emitter->schedule->numerics;
    rj_sample sample = {.elements = ir_named(load(from, RJ_OPERAND_DATA), "x")};
    if (numerics->masks)
        sample.masked = load_masked(from, sample.elements);
    if (numerics->weighs)
        sample.weights = ir_named(load(from, RJ_OPERAND_WEIGHTS), "w");
    return sample;
}

rj_sample rj_load_chain(const rj_reduce_emitter *e, rj_addresses panel, int chain) {
    return load_sample(&(source){e, panel, &e->schedule->lanes, e->schedule->chains, chain});
}

ir_value rj_is_first_used(const rj_reduce_emitter *e, rj_addresses panel) {
    ir_builder *b = e->b;
    ir_value used = ir_constant_bits(ir_int_type(b, 1), true);
    RJ_EACH_MASK(mask, &e->plan->recipe)
        used = ir_and(b, used,
                      rj_lets_through(b, mask, ir_load(b, ir_int_type(b, 8), panel.of[mask])));
    return used;
}

rj_sample rj_load_firsts(const rj_reduce_emitter *e, rj_addresses panel, int cell) {
    return load_sample(&(source){e, panel, &e->schedule->kept, e->schedule->cells, cell});
}
