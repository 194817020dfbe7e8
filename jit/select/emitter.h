/* What the emitters of a selection share. */
#ifndef RJ_JIT_SELECT_EMITTER_H
#define RJ_JIT_SELECT_EMITTER_H

#include "jit/entries/entries.h"
#include "jit/ir/flow.h"
#include "jit/reduce/emitter.h"

typedef struct {
    ir_builder *b;
    const char *name;
    const rj_schedule *whole;
    const rj_select_schedule *schedule;
    const rj_plan *plan;
    const rj_recipe *recipe;

    /* Of the function that is being emitted. */
    ir_value call; /* NULL in an exact kernel */
    rj_plan_values nest;
    /* The schedule's two loops. One that the plan lacks has extent 1. */
    rj_loop_values kept;
    rj_loop_values reduced;
} rj_select_emitter;

/* Takes the plan's numbers into the function that has just begun. */
void rj_select_enter(rj_select_emitter *e, ir_value call);
/* Begins a function as an entry does, and enters it. Its callers pass `e->call` after the
 * parameters that are named here. */
ir_value rj_select_begin(rj_select_emitter *e, const char *suffix, const char *parameters);

static inline int rj_key_bytes(const rj_select_emitter *e) {
    return e->schedule->key_bits / 8;
}

static inline ir_type rj_key_type(const rj_select_emitter *e, int lanes) {
    return LLVMVectorType(ir_int_type(e->b, e->schedule->key_bits), (unsigned)lanes);
}

/* The address of a key in a list of them. */
static inline ir_value rj_key_at(const rj_select_emitter *e, ir_value keys, ir_value index) {
    return ir_offset(e->b, keys, index, rj_key_bytes(e));
}

#endif
