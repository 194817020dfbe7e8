/* Loads, stores and merges cells of states. */
#include "jit/reduce/cell_memory.h"

#include "jit/ir/flow.h"
#include "jit/tallies/bundle.h"

ir_type rj_state_type(ir_builder *b, const rj_state_array *array, int width) {
    ir_type lane = (array->is_float ? ir_float_type : ir_int_type)(b, 8 * array->bytes);
    return LLVMVectorType(lane, (unsigned)width);
}

ir_value rj_state_array_at(ir_builder *b, ir_value states, const rj_state_array *array,
                           ir_value outputs) {
    return ir_offset(b, states, ir_ceil_div(b, outputs, ir_index(b, RJ_STATE_LANES)), array->start);
}

/* Narrow fields may lie before wide ones, so no alignment is promised. */
void rj_load_cell(ir_builder *b, const rj_reduce_schedule *schedule, ir_value pointer,
                  rj_bundle *states) {
    *states = (rj_bundle){0};
    for (int i = 0; i < schedule->cell_layout.count; i++) {
        const rj_state_array *array = &schedule->cell_layout.arrays[i];
        ir_value field = ir_load(b, rj_state_type(b, array, schedule->cells.width),
                                 ir_offset_by(b, pointer, array->start));
        LLVMSetAlignment(field, 1);
        states->of[array->tally].at[array->field] = ir_named(field, rj_tally_name(array->tally));
    }
}

void rj_store_cell(ir_builder *b, const rj_reduce_schedule *schedule, const rj_bundle *states,
                   ir_value pointer) {
    for (int i = 0; i < schedule->cell_layout.count; i++) {
        const rj_state_array *array = &schedule->cell_layout.arrays[i];
        ir_value field = states->of[array->tally].at[array->field];
        LLVMSetAlignment(ir_store(b, field, ir_offset_by(b, pointer, array->start)), 1);
    }
}

ir_value rj_emit_merge(ir_builder *b, const rj_reduce_schedule *schedule, const char *name) {
    LLVMBasicBlockRef caller = LLVMGetInsertBlock(b->builder);
    ir_value function = ir_function_begin(b, name, ".merge", "*state *later count");
    ir_loop cell = ir_loop_begin(b, "cell", ir_index(b, 0), LLVMGetParam(function, 2));
    ir_value state =
        ir_offset(b, LLVMGetParam(function, 0), cell.index, schedule->cell_layout.bytes);
    ir_value later =
        ir_offset(b, LLVMGetParam(function, 1), cell.index, schedule->cell_layout.bytes);
    rj_bundle x;
    rj_bundle y;
    rj_load_cell(b, schedule, state, &x);
    rj_load_cell(b, schedule, later, &y);
    rj_merge_bundles(rj_tally_context_of(b, schedule, RJ_TALLY_NONE, schedule->cells.width), &x,
                     &y);
    rj_store_cell(b, schedule, &x, state);
    ir_loop_end(b, &cell);
    ir_function_end(b);
    LLVMPositionBuilderAtEnd(b->builder, caller);
    return function;
}
