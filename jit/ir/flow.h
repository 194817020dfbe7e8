/* Functions, loops and branches as begin and end pairs, so that an emitter has the shape of the
 * nest that it emits. */
#ifndef RJ_JIT_IR_FLOW_H
#define RJ_JIT_IR_FLOW_H

#include "jit/ir/ir.h"

enum { IR_MAX_PARAMETERS = 8 };

/* Begins an internal void function named `name` + `suffix`. `parameters` is a list of names
 * apart by spaces; one with a `*` in front is a pointer that aliases no other, one with a `&` is
 * any pointer, and the rest are i64. */
ir_value ir_function_begin(ir_builder *b, const char *name, const char *suffix,
                           const char *parameters);
void ir_function_end(ir_builder *b);
/* Leaves a function that takes little of the time unoptimised, so that it compiles sooner. */
void ir_mark_cold(ir_builder *b, ir_value function);
void ir_call(ir_builder *b, ir_value function, ir_value *arguments);
void ir_call_pointer(ir_builder *b, ir_value pointer, ir_value *arguments, int count);
/* Element `index` of an array of pointers, such as `inputs`. */
ir_value ir_load_pointer(ir_builder *b, ir_value array, int index, const char *name);

/* Stack slots live in the entry block, where mem2reg turns them into values. */
ir_value ir_variable(ir_builder *b, ir_value initial, const char *name);
ir_value ir_get(ir_builder *b, ir_value variable);
void ir_set(ir_builder *b, ir_value variable, ir_value value);
/* Aligned to a cache line. */
ir_value ir_stack_buffer(ir_builder *b, int64_t bytes, const char *name);
/* For a buffer whose size shows only as its uses are emitted. The result takes its place. */
ir_value ir_resize_stack_buffer(ir_builder *b, ir_value buffer, int64_t bytes, const char *name);

typedef struct {
    ir_value index;
    ir_value end;
    LLVMBasicBlockRef body; /* NULL if the loop is known to run once */
} ir_loop;

/* Counts from `begin` to below `end`, and runs at least once. LLVM is told to leave the loop as
 * it is, since it is vector code already. */
ir_loop ir_loop_begin(ir_builder *b, const char *name, ir_value begin, ir_value end);
void ir_loop_end(ir_builder *b, ir_loop *loop);
/* Ends a loop that seldom repeats: only while `again` holds, and `end` is not reached. */
void ir_retry_end(ir_builder *b, ir_loop *loop, ir_value again);

typedef LLVMBasicBlockRef ir_branch;

typedef struct {
    ir_value index;
    ir_value end;
    ir_value step;
    LLVMBasicBlockRef body;
    ir_branch after;
} ir_range;

/* Counts by a positive `step` from `begin` to below `end`, and may run no time at all. */
ir_range ir_for_begin(ir_builder *b, const char *name, ir_value begin, ir_value end, ir_value step);
void ir_for_end(ir_builder *b, ir_range *loop);

/* A loop with no count. It runs again while `again` holds; if that is NULL, until it is left. */
typedef LLVMBasicBlockRef ir_repeat;
ir_repeat ir_repeat_begin(ir_builder *b, const char *name);
void ir_repeat_end(ir_builder *b, ir_repeat loop, ir_value again);

ir_branch ir_if_begin(ir_builder *b, const char *name, ir_value condition);
ir_branch ir_rare_if_begin(ir_builder *b, const char *name, ir_value condition);
/* Ends the branch that is taken, and begins the other. ir_if_end takes the result. */
ir_branch ir_else(ir_builder *b, ir_branch branch);
void ir_if_end(ir_builder *b, ir_branch branch);

/* A stretch of code that can be left early, from any depth. ir_if_end ends it. */
ir_branch ir_leavable_begin(ir_builder *b, const char *name);
void ir_leave_if(ir_builder *b, ir_branch stretch, ir_value condition);

/* Takes the lowest digit off `*number`, whose radix is `radix`. */
ir_value ir_take_digit(ir_builder *b, ir_value *number, ir_value radix);

#endif
