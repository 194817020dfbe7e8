/* The hot loops: the steps of one look at a block, with their tails. */
#include "jit/reduce/steps.h"

#include "jit/ir/convert.h"
#include "jit/ir/flow.h"
#include "jit/ir/vector.h"
#include "jit/reduce/fold.h"
#include "jit/reduce/prefetch.h"
#include "shape/base/arith.h"

typedef struct {
    const rj_reduce_emitter *emitter;
    const rj_block_view *view;
    rj_tally_set tallies;
    ir_branch steps; /* to leave them by; NULL unless the schedule stops early */
    rj_fields adjustments[RJ_TALLY_END][RJ_MAX_CHAINS];
    rj_fields variables[RJ_TALLY_END][RJ_MAX_CHAINS];
} look;

/* A step's distance from the block's first element. */
typedef struct {
    ir_value in;
    ir_value index;
} offsets;

ir_value rj_load_elements(const rj_reduce_emitter *e, const rj_windows *windows, ir_value panel) {
    return ir_load_windows(e->b, ir_element_type(e->b, e->plan->recipe.dtype), panel, windows,
                           true);
}

ir_value rj_is_settled(const rj_reduce_emitter *e, rj_tally tally, rj_fields fields) {
    const rj_tally_context context = rj_context_at(e, tally, ir_width(fields.at[0]));
    return ir_any(e->b, rj_tally_builders[tally]->settled(&context, fields));
}

static rj_fields get(ir_builder *b, rj_fields variables) {
    for (int i = 0; i < RJ_MAX_FIELDS; i++)
        if (variables.at[i])
            variables.at[i] = ir_get(b, variables.at[i]);
    return variables;
}

/* In a tail, the lanes that lie before `first_along` were read by the step before, and a constant
 * blend keeps their accumulators as they were. */
static void emit_step(look *l, offsets at, int first_along) {
    const rj_reduce_emitter *e = l->emitter;
    const rj_packing chains = e->schedule->chains;
    ir_builder *b = e->b;
    ir_value input = ir_named(ir_offset(b, l->view->input, at.in, e->element_bytes), "panel");
    if (first_along == 0)
        rj_prefetch_step(e, &l->view->prefetcher, input);
    for (int chain = 0; chain < chains.vectors; chain++) {
        int64_t fresh[RJ_MAX_WIDTH];
        bool any_fresh = false;
        for (int slot = 0; slot < chains.width; slot++)
            any_fresh |= fresh[slot] =
                e->schedule->lanes.at[rj_lane_at(chains, chain, slot)].along >= first_along;
        if (!any_fresh)
            continue;
        const rj_sample sample = {
            ir_named(rj_load_elements(e, &e->schedule->chain_loads[chain], input), "x"), at.index};
        RJ_EACH_TALLY(tally, l->tallies) {
            rj_tally_context context = rj_context_at(e, tally, chains.width);
            context.chain = chain;
            const rj_fields variables = l->variables[tally][chain];
            const rj_fields before = get(b, variables);
            rj_fields after = rj_tally_builders[tally]->step(&context, before,
                                                             l->adjustments[tally][chain], sample);
            after = rj_blend(b, fresh, chains.width, after, before);
            for (int i = 0; i < RJ_MAX_FIELDS; i++)
                if (variables.at[i])
                    ir_set(b, variables.at[i], after.at[i]);
        }
    }
}

/* Only one chain is tested in each step. The others are tested after the block. */
static void stop_if_settled(const look *l) {
    ir_builder *b = l->emitter->b;
    const rj_tally tally = rj_next_tally(l->tallies, RJ_TALLY_NONE);
    ir_leave_if(b, l->steps, rj_is_settled(l->emitter, tally, get(b, l->variables[tally][0])));
}

static offsets advance(ir_builder *b, offsets at, const rj_loop *loop, ir_value elements) {
    return (offsets){ir_mul_add(b, elements, ir_index(b, loop->in), at.in),
                     ir_mul_add(b, elements, ir_index(b, loop->index), at.index)};
}

/* Emits the block's loops from `loop` inward. */
static void emit_loops(look *l, int loop, offsets at) {
    const rj_plan *plan = l->emitter->plan;
    const rj_reduce_schedule *schedule = l->emitter->schedule;
    ir_builder *b = l->emitter->b;
    while (loop >= 0 && (!rj_is_reduced(&plan->loops[loop]) ||
                         schedule->panel.lanes[loop] == plan->loops[loop].extent))
        loop--;
    if (loop < 0) {
        emit_step(l, at, 0);
        if (l->steps)
            stop_if_settled(l);
        return;
    }
    const rj_loop *along = &plan->loops[loop];
    const int lanes = schedule->panel.lanes[loop];
    const int64_t whole = rj_whole_steps(plan, &schedule->panel, loop);
    ir_value steps = loop == schedule->block_loop ? l->view->slab_steps : ir_index(b, whole);
    if (schedule->unrolls) {
        for (int64_t i = 0; i < whole; i++)
            emit_loops(l, loop - 1, advance(b, at, along, ir_index(b, i * lanes)));
    } else {
        ir_loop step = ir_loop_begin(b, "step", ir_index(b, 0), steps);
        emit_loops(l, loop - 1, advance(b, at, along, ir_mul(b, step.index, ir_index(b, lanes))));
        ir_loop_end(b, &step);
    }

    const int tail = rj_tail_lanes(plan, &schedule->panel, loop);
    if (tail == 0)
        return;
    ir_branch branch =
        loop == schedule->block_loop ? ir_if_begin(b, "tail", l->view->is_last_slab) : NULL;
    ir_value start = ir_mul_add(b, steps, ir_index(b, lanes), ir_index(b, tail - lanes));
    emit_step(l, advance(b, at, along, start), lanes - tail);
    if (branch)
        ir_if_end(b, branch);
}

static void begin_tally(look *l, rj_tally tally, const rj_cells *adjustments) {
    const rj_reduce_emitter *e = l->emitter;
    const rj_reduce_schedule *schedule = e->schedule;
    const rj_tally_context context = rj_context_at(e, tally, schedule->chains.width);
    rj_fields cells[RJ_MAX_CHAINS] = {0};
    for (int cell = 0; adjustments && cell < schedule->cells.vectors; cell++)
        cells[cell] = adjustments->at[cell].of[tally];
    for (int chain = 0; chain < schedule->chains.vectors; chain++) {
        l->adjustments[tally][chain] = rj_broadcast_to_chain(e->b, schedule, cells, chain);
        rj_fields variables = rj_tally_builders[tally]->begin(&context);
        for (int i = 0; i < RJ_MAX_FIELDS; i++)
            if (variables.at[i])
                variables.at[i] = ir_variable(e->b, variables.at[i], rj_tally_name(tally));
        l->variables[tally][chain] = variables;
    }
}

static void end_tally(const look *l, rj_tally tally, rj_cells *totals) {
    const rj_reduce_emitter *e = l->emitter;
    const rj_reduce_schedule *schedule = e->schedule;
    const rj_tally_context context = rj_context_at(e, tally, schedule->chains.width);
    rj_fields chains[RJ_MAX_CHAINS];
    for (int chain = 0; chain < schedule->chains.vectors; chain++) {
        chains[chain] = get(e->b, l->variables[tally][chain]);
        if (!rj_tally_builders[tally]->close)
            continue;
        int64_t indices[RJ_MAX_WIDTH];
        for (int slot = 0; slot < context.width; slot++)
            indices[slot] = e->schedule->lanes.at[rj_lane_at(schedule->chains, chain, slot)].index;
        chains[chain] = rj_tally_builders[tally]->close(
            &context, chains[chain], ir_constant_lanes(e->b, 64, indices, context.width));
    }
    rj_fields cells[RJ_MAX_CHAINS];
    rj_fold_chains(e->b, schedule, tally, chains, cells);
    for (int cell = 0; cell < schedule->cells.vectors; cell++)
        totals->at[cell].of[tally] = cells[cell];
}

void rj_emit_steps(const rj_reduce_emitter *e, const rj_block_view *view, rj_tally_set tallies,
                   const rj_cells *adjustments, rj_cells *totals) {
    look l = {.emitter = e, .view = view, .tallies = tallies};
    ir_value zero = ir_index(e->b, 0);
    RJ_EACH_TALLY(tally, tallies)
        begin_tally(&l, tally, adjustments);
    if (e->schedule->stops_early)
        l.steps = ir_leavable_begin(e->b, "settled");
    if (tallies && e->schedule->block_steps > 0)
        emit_loops(&l, (int)rj_min(e->schedule->block_loop, e->plan->loop_count - 1),
                   (offsets){zero, zero});
    if (l.steps)
        ir_if_end(e->b, l.steps);
    RJ_EACH_TALLY(tally, tallies)
        end_tally(&l, tally, totals);
}
