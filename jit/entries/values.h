/* The numbers of a plan, as i64s of IR. They are constants where they are known, and are otherwise
 * loaded from the call. LLVM's builder folds arithmetic on constants, so one emitter serves exact
 * and flexible kernels. */
#ifndef RJ_JIT_ENTRIES_VALUES_H
#define RJ_JIT_ENTRIES_VALUES_H

#include "jit/entries/call.h"
#include "jit/ir/ir.h"

typedef struct {
    ir_value extent;
    ir_value in;
    ir_value out;
    ir_value index;
    ir_value sides[RJ_SIDE_END];
} rj_loop_values;

static inline ir_value rj_stride_value(const rj_loop_values *loop, rj_operand operand) {
    return operand == RJ_OPERAND_DATA ? loop->in : loop->sides[operand];
}

typedef struct {
    ir_value outputs;
    ir_value count;
    ir_value out_start;
    ir_value index_start;
    ir_value parameter_real; /* an f64. Both are NULL if the recipe has no parameter */
    ir_value parameter_whole;
    rj_loop_values loops[RJ_MAX_LOOPS];
} rj_plan_values;

/* For an exact plan or a variant's typical one. `call` is NULL for the first. */
void rj_load_plan(ir_builder *b, const rj_plan *plan, ir_value call, rj_plan_values *values);

/* Works out a flexible plan's numbers from a shape and its strides, and stores them in `call`. */
void rj_store_plan(ir_builder *b, const rj_plan *plan, ir_value shape, ir_value strides,
                   ir_value call, rj_plan_values *values);

/* A field of an rj_call. */
#define RJ_CALL_GET(b, call, field) rj_call_get(b, call, offsetof(rj_call, field), #field)
#define RJ_CALL_SET(b, call, field, value) rj_call_set(b, call, offsetof(rj_call, field), value)

ir_value rj_call_get(ir_builder *b, ir_value call, size_t offset, const char *name);
void rj_call_set(ir_builder *b, ir_value call, size_t offset, ir_value value);

#endif
