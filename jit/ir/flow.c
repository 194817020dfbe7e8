/* Makes the blocks, phis and hints behind each begin and end pair. */
#include "jit/ir/flow.h"

#include <llvm-c/DebugInfo.h>
#include <stdio.h>
#include <string.h>

static ir_value current_function(ir_builder *b) {
    return LLVMGetBasicBlockParent(LLVMGetInsertBlock(b->builder));
}

static LLVMBasicBlockRef new_block(ir_builder *b, const char *name, const char *suffix) {
    char label[64];
    snprintf(label, sizeof label, "%s%s", name, suffix);
    return LLVMAppendBasicBlockInContext(b->context, current_function(b), label);
}

/* Functions */

static void add_attribute(ir_builder *b, ir_value function, LLVMAttributeIndex at,
                          const char *name) {
    const unsigned kind = LLVMGetEnumAttributeKindForName(name, strlen(name));
    LLVMAddAttributeAtIndex(function, at, LLVMCreateEnumAttribute(b->context, kind, 0));
}

ir_value ir_function_begin(ir_builder *b, const char *name, const char *suffix,
                           const char *parameters) {
    ir_type types[IR_MAX_PARAMETERS];
    const char *words[IR_MAX_PARAMETERS];
    unsigned count = 0;
    for (const char *at = parameters; *at; count++) {
        const bool is_pointer = *at == '*' || *at == '&';
        types[count] = is_pointer ? ir_pointer_type(b) : ir_int_type(b, 64);
        words[count] = at + is_pointer;
        at += strcspn(at, " ");
        at += strspn(at, " ");
    }
    char symbol[320];
    snprintf(symbol, sizeof symbol, "%s%s", name, suffix);
    ir_type type = LLVMFunctionType(LLVMVoidTypeInContext(b->context), types, count, false);
    ir_value function = LLVMAddFunction(b->module, symbol, type);
    LLVMSetLinkage(function, LLVMInternalLinkage);
    add_attribute(b, function, LLVMAttributeFunctionIndex, "nounwind");
    for (unsigned i = 0; i < count; i++) {
        LLVMSetValueName2(LLVMGetParam(function, i), words[i], strcspn(words[i], " "));
        if (types[i] == ir_pointer_type(b) && words[i][-1] == '*')
            add_attribute(b, function, i + 1, "noalias");
    }
    LLVMPositionBuilderAtEnd(b->builder,
                             LLVMAppendBasicBlockInContext(b->context, function, "entry"));
    return function;
}

void ir_function_end(ir_builder *b) {
    LLVMBuildRetVoid(b->builder);
}

void ir_mark_cold(ir_builder *b, ir_value function) {
    add_attribute(b, function, LLVMAttributeFunctionIndex, "noinline");
    add_attribute(b, function, LLVMAttributeFunctionIndex, "optnone");
}

void ir_call(ir_builder *b, ir_value function, ir_value *arguments) {
    LLVMBuildCall2(b->builder, LLVMGlobalGetValueType(function), function, arguments,
                   LLVMCountParams(function), "");
}

void ir_call_pointer(ir_builder *b, ir_value pointer, ir_value *arguments, int count) {
    ir_type types[IR_MAX_PARAMETERS];
    for (int i = 0; i < count; i++)
        types[i] = LLVMTypeOf(arguments[i]);
    ir_type type =
        LLVMFunctionType(LLVMVoidTypeInContext(b->context), types, (unsigned)count, false);
    LLVMBuildCall2(b->builder, type, pointer, arguments, (unsigned)count, "");
}

ir_value ir_load_pointer(ir_builder *b, ir_value array, int index, const char *name) {
    return ir_named(ir_load(b, ir_pointer_type(b), ir_offset_by(b, array, 8 * index)), name);
}

/* Variables */

static ir_value stack_slot(ir_builder *b, ir_type type, const char *name) {
    LLVMBasicBlockRef here = LLVMGetInsertBlock(b->builder);
    LLVMBasicBlockRef entry = LLVMGetEntryBasicBlock(current_function(b));
    LLVMPositionBuilder(b->builder, entry, LLVMGetFirstInstruction(entry));
    ir_value slot = LLVMBuildAlloca(b->builder, type, name);
    LLVMPositionBuilderAtEnd(b->builder, here);
    return slot;
}

ir_value ir_variable(ir_builder *b, ir_value initial, const char *name) {
    ir_value variable = stack_slot(b, LLVMTypeOf(initial), name);
    ir_set(b, variable, initial);
    return variable;
}

ir_value ir_get(ir_builder *b, ir_value variable) {
    return LLVMBuildLoad2(b->builder, LLVMGetAllocatedType(variable), variable, "");
}

void ir_set(ir_builder *b, ir_value variable, ir_value value) {
    LLVMBuildStore(b->builder, value, variable);
}

ir_value ir_stack_buffer(ir_builder *b, int64_t bytes, const char *name) {
    ir_value buffer = stack_slot(b, LLVMArrayType2(ir_int_type(b, 8), (uint64_t)bytes), name);
    LLVMSetAlignment(buffer, RJ_LINE_BYTES);
    return buffer;
}

ir_value ir_resize_stack_buffer(ir_builder *b, ir_value buffer, int64_t bytes, const char *name) {
    ir_value resized = ir_stack_buffer(b, bytes, name);
    LLVMReplaceAllUsesWith(buffer, resized);
    LLVMInstructionEraseFromParent(buffer);
    return resized;
}

/* Loops */

static LLVMMetadataRef hint(ir_builder *b, const char *name, const int *values, int count) {
    LLVMMetadataRef parts[3] = {LLVMMDStringInContext2(b->context, name, strlen(name))};
    for (int i = 0; i < count; i++)
        parts[i + 1] = LLVMValueAsMetadata(ir_constant_bits(ir_int_type(b, 32), values[i]));
    return LLVMMDNodeInContext2(b->context, parts, (size_t)count + 1);
}

static void attach(ir_builder *b, ir_value branch, const char *kind, LLVMMetadataRef node) {
    LLVMSetMetadata(branch, LLVMGetMDKindIDInContext(b->context, kind, (unsigned)strlen(kind)),
                    LLVMMetadataAsValue(b->context, node));
}

/* A loop's hints are a node whose first operand is itself. */
static void leave_alone(ir_builder *b, ir_value branch) {
    LLVMMetadataRef self = LLVMTemporaryMDNode(b->context, NULL, 0);
    LLVMMetadataRef parts[] = {self, hint(b, "llvm.loop.isvectorized", (int[]){1}, 1),
                               hint(b, "llvm.loop.unroll.disable", NULL, 0)};
    LLVMMetadataRef node = LLVMMDNodeInContext2(b->context, parts, 3);
    LLVMMetadataReplaceAllUsesWith(self, node);
    attach(b, branch, "llvm.loop", node);
}

ir_loop ir_loop_begin(ir_builder *b, const char *name, ir_value begin, ir_value end) {
    if (LLVMIsConstant(begin) && ir_add(b, begin, ir_index(b, 1)) == end)
        return (ir_loop){begin, end, NULL};
    LLVMBasicBlockRef before = LLVMGetInsertBlock(b->builder);
    LLVMBasicBlockRef body = new_block(b, name, ".loop");
    LLVMBuildBr(b->builder, body);
    LLVMPositionBuilderAtEnd(b->builder, body);
    ir_value index = LLVMBuildPhi(b->builder, LLVMTypeOf(begin), name);
    LLVMAddIncoming(index, &begin, &before, 1);
    return (ir_loop){index, end, body};
}

static ir_value close_loop(ir_builder *b, ir_loop *loop, ir_value again) {
    size_t length;
    LLVMBasicBlockRef latch = LLVMGetInsertBlock(b->builder);
    LLVMBasicBlockRef after = new_block(b, LLVMGetValueName2(loop->index, &length), ".done");
    ir_value next = LLVMBuildNSWAdd(b->builder, loop->index, ir_index(b, 1), "next");
    LLVMAddIncoming(loop->index, &next, &latch, 1);
    ir_value more = LLVMBuildICmp(b->builder, LLVMIntNE, next, loop->end, "more");
    ir_value branch =
        LLVMBuildCondBr(b->builder, again ? ir_and(b, again, more) : more, loop->body, after);
    leave_alone(b, branch);
    LLVMPositionBuilderAtEnd(b->builder, after);
    return branch;
}

void ir_loop_end(ir_builder *b, ir_loop *loop) {
    if (loop->body)
        close_loop(b, loop, NULL);
}

static void seldom_taken(ir_builder *b, ir_value branch) {
    attach(b, branch, "prof", hint(b, "branch_weights", (int[]){1, 1000}, 2));
}

void ir_retry_end(ir_builder *b, ir_loop *loop, ir_value again) {
    if (loop->body)
        seldom_taken(b, close_loop(b, loop, again));
}

ir_range ir_for_begin(ir_builder *b, const char *name, ir_value begin, ir_value end,
                      ir_value step) {
    LLVMBasicBlockRef before = LLVMGetInsertBlock(b->builder);
    LLVMBasicBlockRef body = new_block(b, name, ".loop");
    LLVMBasicBlockRef after = new_block(b, name, ".done");
    LLVMBuildCondBr(b->builder, ir_less(b, begin, end), body, after);
    LLVMPositionBuilderAtEnd(b->builder, body);
    ir_value index = LLVMBuildPhi(b->builder, LLVMTypeOf(begin), name);
    LLVMAddIncoming(index, &begin, &before, 1);
    return (ir_range){index, end, step, body, after};
}

void ir_for_end(ir_builder *b, ir_range *loop) {
    LLVMBasicBlockRef latch = LLVMGetInsertBlock(b->builder);
    ir_value next = LLVMBuildNSWAdd(b->builder, loop->index, loop->step, "next");
    LLVMAddIncoming(loop->index, &next, &latch, 1);
    leave_alone(b,
                LLVMBuildCondBr(b->builder, ir_less(b, next, loop->end), loop->body, loop->after));
    LLVMMoveBasicBlockAfter(loop->after, latch);
    LLVMPositionBuilderAtEnd(b->builder, loop->after);
}

ir_repeat ir_repeat_begin(ir_builder *b, const char *name) {
    LLVMBasicBlockRef body = new_block(b, name, ".loop");
    LLVMBuildBr(b->builder, body);
    LLVMPositionBuilderAtEnd(b->builder, body);
    return body;
}

void ir_repeat_end(ir_builder *b, ir_repeat loop, ir_value again) {
    LLVMBasicBlockRef after = new_block(b, "repeat", ".done");
    again = again ? again : ir_constant_bits(ir_int_type(b, 1), true);
    leave_alone(b, LLVMBuildCondBr(b->builder, again, loop, after));
    LLVMPositionBuilderAtEnd(b->builder, after);
}

/* Branches */

ir_branch ir_if_begin(ir_builder *b, const char *name, ir_value condition) {
    LLVMBasicBlockRef then = new_block(b, name, "");
    LLVMBasicBlockRef after = new_block(b, name, ".done");
    LLVMBuildCondBr(b->builder, condition, then, after);
    LLVMPositionBuilderAtEnd(b->builder, then);
    return after;
}

ir_branch ir_rare_if_begin(ir_builder *b, const char *name, ir_value condition) {
    LLVMBasicBlockRef before = LLVMGetInsertBlock(b->builder);
    ir_branch branch = ir_if_begin(b, name, condition);
    seldom_taken(b, LLVMGetBasicBlockTerminator(before));
    return branch;
}

ir_branch ir_else(ir_builder *b, ir_branch branch) {
    LLVMBasicBlockRef after = new_block(b, "either", ".done");
    LLVMBuildBr(b->builder, after);
    LLVMPositionBuilderAtEnd(b->builder, branch);
    return after;
}

void ir_if_end(ir_builder *b, ir_branch branch) {
    LLVMBuildBr(b->builder, branch);
    LLVMMoveBasicBlockAfter(branch, LLVMGetInsertBlock(b->builder));
    LLVMPositionBuilderAtEnd(b->builder, branch);
}

ir_branch ir_leavable_begin(ir_builder *b, const char *name) {
    return new_block(b, name, "");
}

void ir_leave_if(ir_builder *b, ir_branch stretch, ir_value condition) {
    LLVMBasicBlockRef onward = new_block(b, "onward", "");
    seldom_taken(b, LLVMBuildCondBr(b->builder, condition, stretch, onward));
    LLVMPositionBuilderAtEnd(b->builder, onward);
}

ir_value ir_take_digit(ir_builder *b, ir_value *number, ir_value radix) {
    if (radix == ir_index(b, 1))
        return ir_index(b, 0);
    ir_value digit = ir_rem(b, *number, radix);
    *number = ir_div(b, *number, radix);
    return digit;
}
