/* Asks the search's one tally what it has settled, and the nest in which order its indices come. */
#include "jit/reduce/stop.h"

#include "jit/ir/vector.h"
#include "jit/reduce/cell_memory.h"
#include "jit/tallies/tallies.h"

static rj_tally sought(const rj_reduce_emitter *e) {
    return rj_next_tally(e->schedule->numerics.tallies, RJ_TALLY_NONE);
}

static ir_value truth(ir_builder *b, bool value) {
    return ir_constant_bits(ir_int_type(b, 1), value);
}

/* Whether the loops, run forward or backward, meet the winner of a tie before the losers. They do
 * if their index strides have the right sign, and grow from the inside out. */
static ir_value meets_winners_first(const rj_reduce_emitter *e, bool forward) {
    ir_builder *b = e->b;
    if (!rj_wants_index(&e->plan->recipe))
        return truth(b, forward);
    ir_value holds = truth(b, true);
    ir_value inner = ir_index(b, 1);
    for (int i = 0; i < e->plan->loop_count; i++) {
        if (!rj_is_reduced(&e->plan->loops[i]))
            continue;
        ir_value stride = e->nest.loops[i].index;
        stride = forward == e->plan->recipe.last_index ? ir_neg(b, stride) : stride;
        holds = ir_and(b, holds, ir_not(b, ir_less(b, stride, inner)));
        inner = stride;
    }
    return holds;
}

ir_value rj_reads_blocks_backward(const rj_reduce_emitter *e) {
    return e->schedule->searches ? meets_winners_first(e, false) : truth(e->b, false);
}

ir_value rj_chains_are_settled(const rj_reduce_emitter *e, const rj_fields *chains) {
    ir_builder *b = e->b;
    const rj_tally_builder *builder = rj_tally_builders[sought(e)];
    const rj_tally_context context = rj_context_at(e, sought(e), e->schedule->chains.width);
    ir_value lanes = builder->settled(&context, chains[0]);
    for (int chain = 1; chain < e->schedule->chains.vectors; chain++)
        lanes = ir_or(b, lanes, builder->settled(&context, chains[chain]));
    return ir_and(b, ir_any(b, lanes), meets_winners_first(e, true));
}

ir_value rj_group_is_settled(const rj_reduce_emitter *e, ir_value state) {
    ir_builder *b = e->b;
    const rj_reduce_schedule *s = e->schedule;
    const rj_tally_context context = rj_context_at(e, sought(e), s->cells.width);
    ir_value settles = ir_or(b, meets_winners_first(e, true), meets_winners_first(e, false));
    for (int cell = 0; cell < s->cells.vectors; cell++) {
        rj_bundle states;
        rj_load_cell(b, s, ir_offset_by(b, state, cell * s->cell_layout.bytes), &states);
        ir_value lanes =
            rj_tally_builders[context.tally]->settled(&context, states.of[context.tally]);
        settles = ir_and(b, settles, ir_not(b, ir_any(b, ir_not(b, lanes))));
    }
    return settles;
}
