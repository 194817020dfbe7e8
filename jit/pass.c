/* The hot loops. */
#include "jit/pass.h"

#include "jit/convert.h"
#include "jit/flow.h"
#include "jit/fold.h"
#include "jit/prefetch.h"
#include "jit/vector.h"
#include "shape/arith.h"

typedef struct {
    const rj_site *site;
    const rj_place *place;
    rj_tally_set tallies;
    ir_branch steps; /* to leave them by; NULL unless the nest stops early */
    rj_fields aims[RJ_TALLY_END][RJ_MAX_CHAINS];
    rj_fields variables[RJ_TALLY_END][RJ_MAX_CHAINS];
} pass;

/* A step's distance from the block's first element. */
typedef struct {
    ir_value in;
    ir_value index;
} offsets;

ir_value rj_load_lanes(const rj_site *site, const rj_lanes *lanes, rj_spread spread, int vector,
                       ir_value input) {
    const rj_gather gather = rj_gather_vector(lanes, spread, vector, site->element_bytes);
    return ir_gather(site->b, ir_element_type(site->b, site->plan->recipe.dtype), input, &gather,
                     true);
}

ir_value rj_is_settled(const rj_site *site, rj_tally tally, rj_fields fields) {
    const rj_scope scope = rj_scope_at(site, tally, ir_width(fields.at[0]));
    return ir_any(site->b, rj_tally_builders[tally]->settled(&scope, fields));
}

static rj_fields get(ir_builder *b, rj_fields variables) {
    for (int i = 0; i < RJ_MAX_FIELDS; i++)
        if (variables.at[i])
            variables.at[i] = ir_get(b, variables.at[i]);
    return variables;
}

/* Lanes that lie before `first_along` were read by the step before. */
static void emit_step(pass *p, offsets at, int first_along) {
    const rj_site *site = p->site;
    const rj_spread chains = site->nest->chains;
    ir_builder *b = site->b;
    ir_value input = ir_named(ir_offset(b, p->place->input, at.in, site->element_bytes), "tile");
    if (first_along == 0)
        rj_prefetch_step(site, &p->place->prefetcher, input);
    for (int chain = 0; chain < chains.vectors; chain++) {
        int64_t fresh[RJ_MAX_WIDTH];
        bool any_fresh = false;
        for (int slot = 0; slot < chains.width; slot++)
            any_fresh |= fresh[slot] =
                site->lanes.at[rj_lane_at(chains, chain, slot)].along >= first_along;
        if (!any_fresh)
            continue;
        const rj_sample sample = {
            ir_named(rj_load_lanes(site, &site->lanes, chains, chain, input), "x"), at.index};
        RJ_EACH_TALLY(tally, p->tallies) {
            rj_scope scope = rj_scope_at(site, tally, chains.width);
            scope.chain = chain;
            const rj_fields variables = p->variables[tally][chain];
            const rj_fields before = get(b, variables);
            rj_fields after =
                rj_tally_builders[tally]->step(&scope, before, p->aims[tally][chain], sample);
            after = rj_blend(b, fresh, chains.width, after, before);
            for (int i = 0; i < RJ_MAX_FIELDS; i++)
                if (variables.at[i])
                    ir_set(b, variables.at[i], after.at[i]);
        }
    }
}

/* One chain is cheap to ask, and what the others find ends the slice after the block. */
static void stop_if_settled(const pass *p) {
    ir_builder *b = p->site->b;
    const rj_tally tally = rj_next_tally(p->tallies, RJ_TALLY_NONE);
    ir_leave_if(b, p->steps, rj_is_settled(p->site, tally, get(b, p->variables[tally][0])));
}

static offsets advance(ir_builder *b, offsets at, const rj_loop *loop, ir_value elements) {
    return (offsets){ir_mul_add(b, elements, ir_index(b, loop->in), at.in),
                     ir_mul_add(b, elements, ir_index(b, loop->index), at.index)};
}

/* Emits the block's loops from `loop` inward. */
static void emit_steps(pass *p, int loop, offsets at) {
    const rj_plan *plan = p->site->plan;
    const rj_nest *nest = p->site->nest;
    ir_builder *b = p->site->b;
    while (loop >= 0 && (!rj_is_reduced(&plan->loops[loop]) ||
                         nest->tile.lanes[loop] == plan->loops[loop].extent))
        loop--;
    if (loop < 0) {
        emit_step(p, at, 0);
        if (p->steps)
            stop_if_settled(p);
        return;
    }
    const rj_loop *along = &plan->loops[loop];
    const int lanes = nest->tile.lanes[loop];
    const int64_t whole = rj_whole_steps(plan, &nest->tile, loop);
    ir_value steps = loop == nest->block_loop ? p->place->slab_steps : ir_index(b, whole);
    if (nest->unrolls) {
        for (int64_t i = 0; i < whole; i++)
            emit_steps(p, loop - 1, advance(b, at, along, ir_index(b, i * lanes)));
    } else {
        ir_loop step = ir_loop_begin(b, "step", ir_index(b, 0), steps);
        emit_steps(p, loop - 1, advance(b, at, along, ir_mul(b, step.index, ir_index(b, lanes))));
        ir_loop_end(b, &step);
    }

    const int tail = rj_tail_lanes(plan, &nest->tile, loop);
    if (tail == 0)
        return;
    ir_branch branch =
        loop == nest->block_loop ? ir_if_begin(b, "tail", p->place->is_last_slab) : NULL;
    ir_value start = ir_mul_add(b, steps, ir_index(b, lanes), ir_index(b, tail - lanes));
    emit_step(p, advance(b, at, along, start), lanes - tail);
    if (branch)
        ir_if_end(b, branch);
}

static void begin_tally(pass *p, rj_tally tally, const rj_cells *aims) {
    const rj_site *site = p->site;
    const rj_nest *nest = site->nest;
    const rj_scope scope = rj_scope_at(site, tally, nest->chains.width);
    rj_fields cells[RJ_MAX_CHAINS] = {0};
    for (int cell = 0; aims && cell < nest->cells.vectors; cell++)
        cells[cell] = aims->at[cell].of[tally];
    for (int chain = 0; chain < nest->chains.vectors; chain++) {
        p->aims[tally][chain] = rj_spread_to_chain(site->b, nest, &site->lanes, cells, chain);
        rj_fields variables = rj_tally_builders[tally]->begin(&scope);
        for (int i = 0; i < RJ_MAX_FIELDS; i++)
            if (variables.at[i])
                variables.at[i] = ir_variable(site->b, variables.at[i], rj_tally_name(tally));
        p->variables[tally][chain] = variables;
    }
}

static void end_tally(const pass *p, rj_tally tally, rj_cells *totals) {
    const rj_site *site = p->site;
    const rj_nest *nest = site->nest;
    const rj_scope scope = rj_scope_at(site, tally, nest->chains.width);
    rj_fields chains[RJ_MAX_CHAINS];
    for (int chain = 0; chain < nest->chains.vectors; chain++) {
        chains[chain] = get(site->b, p->variables[tally][chain]);
        if (!rj_tally_builders[tally]->close)
            continue;
        int64_t indices[RJ_MAX_WIDTH];
        for (int slot = 0; slot < scope.width; slot++)
            indices[slot] = site->lanes.at[rj_lane_at(nest->chains, chain, slot)].index;
        chains[chain] = rj_tally_builders[tally]->close(
            &scope, chains[chain], ir_constant_lanes(site->b, 64, indices, scope.width));
    }
    rj_fields cells[RJ_MAX_CHAINS];
    rj_fold_chains(site->b, nest, &site->lanes, tally, chains, cells);
    for (int cell = 0; cell < nest->cells.vectors; cell++)
        totals->at[cell].of[tally] = cells[cell];
}

void rj_emit_pass(const rj_site *site, const rj_place *place, rj_tally_set tallies,
                  const rj_cells *aims, rj_cells *totals) {
    pass p = {.site = site, .place = place, .tallies = tallies};
    ir_value zero = ir_index(site->b, 0);
    RJ_EACH_TALLY(tally, tallies)
        begin_tally(&p, tally, aims);
    if (site->nest->stops_early)
        p.steps = ir_leavable_begin(site->b, "settled");
    if (tallies && site->nest->block_steps > 0)
        emit_steps(&p, (int)rj_min(site->nest->block_loop, site->plan->loop_count - 1),
                   (offsets){zero, zero});
    if (p.steps)
        ir_if_end(site->b, p.steps);
    RJ_EACH_TALLY(tally, tallies)
        end_tally(&p, tally, totals);
}
