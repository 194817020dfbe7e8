/* Begins the functions of a selection. */
#include "jit/select/emitter.h"

static rj_loop_values loop_or_none(const rj_select_emitter *e, int loop) {
    if (loop != RJ_NO_LOOP)
        return e->nest.loops[loop];
    ir_value zero = ir_index(e->b, 0);
    return (rj_loop_values){ir_index(e->b, 1), zero, zero, zero, {zero, zero, zero, zero}};
}

void rj_select_enter(rj_select_emitter *e, ir_value call) {
    e->call = call;
    rj_load_plan(e->b, e->plan, e->call, &e->nest);
    e->kept = loop_or_none(e, e->schedule->kept_loop);
    e->reduced = loop_or_none(e, e->schedule->reduced_loop);
}

ir_value rj_select_begin(rj_select_emitter *e, const char *suffix, const char *parameters) {
    ir_value function = rj_entry_begin(e->b, e->whole, e->name, suffix, parameters);
    rj_select_enter(e, rj_call_of(e->whole, function));
    return function;
}
