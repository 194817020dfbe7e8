#include "jit/reduce/cell_memory.h"

#include "jit/ir/flow.h"

static int64_t bytes_of(ir_value field) {
    return field ? ir_width(field) * ir_bits(field) / 8 : 0;
}

int64_t rj_cell_bytes(const rj_bundle *model) {
    int64_t bytes = 0;
    for (rj_tally tally = 0; tally < RJ_TALLY_END; tally++)
        for (int i = 0; i < RJ_MAX_FIELDS; i++)
            bytes += bytes_of(model->of[tally].at[i]);
    return bytes;
}

/* Narrow fields may lie before wide ones, so no alignment is promised. */
void rj_load_cell(ir_builder *b, const rj_bundle *model, ir_value pointer, rj_bundle *states) {
    int64_t offset = 0;
    for (rj_tally tally = 0; tally < RJ_TALLY_END; tally++)
        for (int i = 0; i < RJ_MAX_FIELDS; i++) {
            ir_value field = model->of[tally].at[i];
            if (field) {
                field = ir_load(b, LLVMTypeOf(field), ir_offset_by(b, pointer, offset));
                LLVMSetAlignment(ir_named(field, rj_tally_name(tally)), 1);
            }
            states->of[tally].at[i] = field;
            offset += bytes_of(field);
        }
}

void rj_store_cell(ir_builder *b, const rj_bundle *states, ir_value pointer) {
    int64_t offset = 0;
    for (rj_tally tally = 0; tally < RJ_TALLY_END; tally++)
        for (int i = 0; i < RJ_MAX_FIELDS; i++) {
            ir_value field = states->of[tally].at[i];
            if (field)
                LLVMSetAlignment(ir_store(b, field, ir_offset_by(b, pointer, offset)), 1);
            offset += bytes_of(field);
        }
}

ir_value rj_emit_merge(ir_builder *b, const rj_reduce_schedule *schedule, const rj_bundle *model,
                       const char *name) {
    LLVMBasicBlockRef caller = LLVMGetInsertBlock(b->builder);
    ir_value function = ir_function_begin(b, name, ".merge", "*state *later count");
    ir_loop cell = ir_loop_begin(b, "cell", ir_index(b, 0), LLVMGetParam(function, 2));
    ir_value state = ir_offset(b, LLVMGetParam(function, 0), cell.index, rj_cell_bytes(model));
    ir_value later = ir_offset(b, LLVMGetParam(function, 1), cell.index, rj_cell_bytes(model));
    rj_bundle x;
    rj_bundle y;
    rj_load_cell(b, model, state, &x);
    rj_load_cell(b, model, later, &y);
    RJ_EACH_TALLY(tally, schedule->numerics.tallies) {
        const rj_tally_context context =
            rj_tally_context_of(b, schedule, tally, schedule->cells.width);
        x.of[tally] = rj_tally_builders[tally]->merge(&context, x.of[tally], y.of[tally]);
    }
    rj_store_cell(b, &x, state);
    ir_loop_end(b, &cell);
    ir_function_end(b);
    LLVMPositionBuilderAtEnd(b->builder, caller);
    return function;
}
