/* Moves each instruction in turn to the end of the block. */
#include "jit/ir/interleave.h"

void ir_strand_begin(ir_builder *b, ir_strands *strands) {
    strands->before[strands->count++] = LLVMGetLastInstruction(LLVMGetInsertBlock(b->builder));
}

static void move_to_end(ir_builder *b, ir_value instruction) {
    size_t length;
    const char *name = LLVMGetValueName2(instruction, &length);
    LLVMInstructionRemoveFromParent(instruction);
    LLVMInsertIntoBuilderWithName(b->builder, instruction, name);
}

void ir_interleave(ir_builder *b, ir_strands *strands) {
    const int count = strands->count;
    strands->count = 0;
    if (count < 2)
        return;
    LLVMBasicBlockRef block = LLVMGetInsertBlock(b->builder);
    ir_value next[IR_MAX_STRANDS];
    ir_value last[IR_MAX_STRANDS];
    for (int i = 0; i < count; i++) {
        ir_value before = strands->before[i];
        last[i] = i + 1 < count ? strands->before[i + 1] : LLVMGetLastInstruction(block);
        next[i] = last[i] == before ? NULL
                  : before          ? LLVMGetNextInstruction(before)
                                    : LLVMGetFirstInstruction(block);
    }
    for (bool has_moved = true; has_moved;) {
        has_moved = false;
        for (int i = 0; i < count; i++) {
            ir_value instruction = next[i];
            if (!instruction)
                continue;
            next[i] = instruction == last[i] ? NULL : LLVMGetNextInstruction(instruction);
            move_to_end(b, instruction);
            has_moved = true;
        }
    }
}
