/* The hot loops: the steps of one look at a block, with their tails. */
#include "jit/reduce/steps.h"

#include "jit/ir/flow.h"
#include "jit/ir/interleave.h"
#include "jit/ir/vector.h"
#include "jit/reduce/fold.h"
#include "jit/reduce/operands.h"
#include "jit/reduce/prefetch.h"
#include "jit/reduce/stop.h"
#include "shape/base/arith.h"

typedef struct {
    const rj_reduce_emitter *emitter;
    const rj_block_view *view;
    rj_tally_set tallies;
    ir_value resumes; /* as in rj_emit_steps */
    ir_branch steps;  /* to leave them by; NULL unless the schedule stops early */
    rj_fields adjustments[RJ_TALLY_END][RJ_MAX_CHAINS];
    rj_fields variables[RJ_TALLY_END][RJ_MAX_CHAINS];
} look;

/* A step's distance from the block's first element. */
typedef struct {
    rj_offsets in;
    ir_value index;
} offsets;

/* The chain whose accumulators serve this one too: see shape/schedule/reduce/loads.h. */
static int keeper_of(const rj_reduce_schedule *schedule, rj_tally tally, int chain) {
    return rj_ignores_data(&schedule->numerics, tally) ? schedule->leads[chain] : chain;
}

static rj_fields get(ir_builder *b, rj_fields variables) {
    for (int i = 0; i < RJ_MAX_FIELDS; i++)
        if (variables.at[i])
            variables.at[i] = ir_get(b, variables.at[i]);
    return variables;
}

/* `after` in the lanes whose place is at least `first_along`, and `before` in the others. */
static rj_fields blend_tail(ir_builder *b, const int64_t *along, int width, ir_value first_along,
                            rj_fields after, rj_fields before) {
    if (LLVMIsConstant(first_along)) {
        int64_t fresh[RJ_MAX_WIDTH];
        for (int slot = 0; slot < width; slot++)
            fresh[slot] = along[slot] >= LLVMConstIntGetSExtValue(first_along);
        return rj_blend(b, fresh, width, after, before);
    }
    for (int i = 0; i < RJ_MAX_FIELDS; i++) {
        if (!after.at[i])
            continue;
        const int bits = (int)rj_max(ir_bits(after.at[i]), 16);
        ir_value was_read = ir_less(b, ir_constant_lanes(b, bits, along, width),
                                    ir_splat(b, ir_resize(b, first_along, bits, true), width));
        after.at[i] = ir_select(b, was_read, before.at[i], after.at[i]);
    }
    return after;
}

/* In a tail, the lanes that lie before `first_along` were read by the step before. A blend keeps
 * their accumulators as they were or, if those are shared, makes their elements neutral. */
static rj_fields step_tally(const rj_tally_context *c, rj_fields before, rj_fields adjustment,
                            rj_sample sample, const int64_t *along, ir_value first_along) {
    const rj_tally_builder *builder = rj_tally_builders[c->tally];
    if (rj_joined_lanes(c) == 1)
        return blend_tail(c->b, along, c->width, first_along,
                          builder->step(c, before, adjustment, sample), before);
    const rj_fields neutral = {{ir_like(sample.elements, builder->neutral)}};
    sample.elements =
        blend_tail(c->b, along, c->width, first_along, (rj_fields){{sample.elements}}, neutral)
            .at[0];
    return builder->step(c, before, adjustment, sample);
}

/* The step works out the same term, and LLVM keeps one of the two. */
static void keep_terms(const look *l, int chain, rj_sample sample) {
    const rj_reduce_emitter *e = l->emitter;
    const rj_packing chains = e->schedule->chains;
    const rj_tally_context context = rj_context_at(e, RJ_TALLY_PARTITION, chains.width);
    ir_value term = rj_partition_term(
        &context, l->adjustments[RJ_TALLY_PARTITION][chain].at[RJ_PARTITION_SHIFT], sample);
    int slots[RJ_MAX_WIDTH];
    int64_t places[RJ_MAX_WIDTH];
    const int count = (int)rj_min(chains.width, chains.lanes);
    for (int slot = 0; slot < count; slot++) {
        slots[slot] = slot;
        places[slot] = e->schedule->lanes.at[rj_lane_at(chains, chain, slot)].index;
    }
    ir_scatter(e->b, &term, slots, places, count,
               ir_offset(e->b, l->view->terms, sample.position, ir_bits(term) / 8));
}

static void emit_step(look *l, offsets at, ir_value first_along) {
    const rj_reduce_emitter *e = l->emitter;
    const rj_packing chains = e->schedule->chains;
    ir_builder *b = e->b;
    const rj_addresses panel = rj_addresses_at(e, l->view->inputs, at.in);
    ir_named(panel.of[RJ_OPERAND_DATA], "panel");
    if (LLVMIsNull(first_along))
        rj_prefetch_step(e, &l->view->prefetcher, panel);
    ir_strands strands = {0};
    for (int chain = 0; chain < chains.vectors; chain++) {
        int64_t along[RJ_MAX_WIDTH];
        int64_t furthest = 0;
        for (int slot = 0; slot < chains.width; slot++) {
            along[slot] = e->schedule->lanes.at[rj_lane_at(chains, chain, slot)].along;
            furthest = rj_max(furthest, along[slot]);
        }
        if (LLVMIsConstant(first_along) && furthest < LLVMConstIntGetSExtValue(first_along))
            continue;
        if (e->schedule->interleaves)
            ir_strand_begin(b, &strands);
        rj_sample sample = rj_load_chain(e, panel, chain);
        sample.position = at.index;
        sample.weight_scale = l->adjustments[RJ_TALLY_WEIGHT_SUM][chain].at[RJ_SUM_SCALE];
        if (l->view->terms && l->tallies >> RJ_TALLY_PARTITION & 1)
            keep_terms(l, chain, sample);
        RJ_EACH_TALLY(tally, l->tallies) {
            if (keeper_of(e->schedule, tally, chain) != chain)
                continue;
            rj_tally_context context = rj_context_at(e, tally, chains.width);
            context.chain = chain;
            const rj_fields variables = l->variables[tally][chain];
            const rj_fields before = get(b, variables);
            const rj_fields after = step_tally(&context, before, l->adjustments[tally][chain],
                                               sample, along, first_along);
            for (int i = 0; i < RJ_MAX_FIELDS; i++)
                if (variables.at[i])
                    ir_set(b, variables.at[i], after.at[i]);
        }
        if (strands.count == IR_MAX_STRANDS)
            ir_interleave(b, &strands);
    }
    ir_interleave(b, &strands);
}

static void stop_if_settled(const look *l) {
    ir_builder *b = l->emitter->b;
    rj_fields chains[RJ_MAX_CHAINS];
    for (int chain = 0; chain < l->emitter->schedule->chains.vectors; chain++)
        chains[chain] = get(b, l->variables[rj_next_tally(l->tallies, RJ_TALLY_NONE)][chain]);
    ir_leave_if(b, l->steps, rj_chains_are_settled(l->emitter, chains));
}

static offsets first_step(const rj_reduce_emitter *e) {
    return (offsets){rj_no_offsets(e), ir_index(e->b, 0)};
}

static offsets advance(const rj_reduce_emitter *e, offsets at, int loop, ir_value elements) {
    const rj_offsets in = rj_move_along(e, at.in, loop, elements);
    return (offsets){in, ir_mul_add(e->b, elements, e->nest.loops[loop].index, at.index)};
}

ir_value rj_block_steps_along(const rj_reduce_emitter *e, const rj_block_view *view, int loop) {
    if (loop == e->schedule->block_loop)
        return view->slab_steps;
    return ir_div(e->b, e->nest.loops[loop].extent, ir_index(e->b, e->schedule->panel.lanes[loop]));
}

rj_laps rj_laps_of(const rj_reduce_emitter *e, const rj_block_view *view, int loop) {
    ir_builder *b = e->b;
    ir_value count = ir_div(b, rj_block_steps_along(e, view, loop), e->cuts.streams);
    ir_value lap = ir_mul(b, e->cuts.streams, ir_index(b, e->schedule->panel.lanes[loop]));
    return (rj_laps){
        count, e->schedule->streams_span_loop ? ir_div(b, e->nest.loops[loop].extent, lap) : count};
}

/* Each step that is left over after the laps counts as one more, in the last stream alone. Gives
 * the end of the last step. */
static ir_value emit_laps(look *l, int loop, offsets at) {
    const rj_reduce_emitter *e = l->emitter;
    ir_builder *b = e->b;
    const rj_laps laps = rj_laps_of(e, l->view, loop);
    ir_value streams = e->cuts.streams;
    ir_value last_stream = ir_sub(b, streams, ir_index(b, 1));
    ir_value lanes = ir_index(b, e->schedule->panel.lanes[loop]);
    ir_value zero = ir_index(b, 0);
    ir_value end =
        ir_add(b, laps.count, ir_rem(b, rj_block_steps_along(e, l->view, loop), streams));
    ir_value begin = l->resumes ? ir_select(b, l->resumes, laps.count, zero) : zero;

    ir_branch some = ir_if_begin(b, "laps", ir_less(b, begin, end));
    ir_loop lap = ir_loop_begin(b, "lap", begin, end);
    ir_value first = ir_select(b, ir_less(b, lap.index, laps.count), zero, last_stream);
    ir_loop stream = ir_loop_begin(b, "step", first, streams);
    ir_value step = ir_mul_add(b, stream.index, laps.gap, lap.index);
    emit_step(l, advance(e, at, loop, ir_mul(b, step, lanes)), zero);
    ir_loop_end(b, &stream);
    ir_loop_end(b, &lap);
    ir_if_end(b, some);
    return ir_mul_add(b, last_stream, laps.gap, end);
}

/* After `steps` whole steps along the loop. */
static void emit_tail(look *l, int loop, offsets at, ir_value steps) {
    const rj_reduce_emitter *e = l->emitter;
    ir_builder *b = e->b;
    ir_value lanes = ir_index(b, e->schedule->panel.lanes[loop]);
    ir_value tail = ir_rem(b, e->nest.loops[loop].extent, lanes);
    if (lanes == ir_index(b, 1) || LLVMIsNull(tail))
        return;
    ir_value is_due = loop == e->schedule->block_loop ? l->view->is_last_slab : NULL;
    if (!LLVMIsConstant(tail)) {
        ir_value has_tail = ir_greater(b, tail, ir_index(b, 0));
        is_due = is_due ? ir_and(b, is_due, has_tail) : has_tail;
    }
    ir_branch branch = is_due ? ir_if_begin(b, "tail", is_due) : NULL;
    ir_value start = ir_mul_add(b, steps, lanes, ir_sub(b, tail, lanes));
    at = advance(e, at, loop, start);
    emit_step(l, at, ir_sub(b, lanes, tail));
    if (branch)
        ir_if_end(b, branch);
}

/* Emits the block's loops from `loop` inward. */
static void emit_loops(look *l, int loop, offsets at) {
    const rj_reduce_emitter *e = l->emitter;
    const rj_reduce_schedule *schedule = e->schedule;
    ir_builder *b = e->b;
    while (loop >= 0 && (!rj_is_reduced(&e->plan->loops[loop]) ||
                         schedule->panel.lanes[loop] == e->plan->loops[loop].extent))
        loop--;
    if (loop < 0) {
        emit_step(l, at, ir_index(b, 0));
        if (l->steps)
            stop_if_settled(l);
        return;
    }
    if (schedule->streams > 1) {
        emit_tail(l, loop, at, emit_laps(l, loop, at));
        return;
    }
    const int lanes = schedule->panel.lanes[loop];
    ir_value steps = rj_block_steps_along(e, l->view, loop);
    if (schedule->unrolls) {
        for (int64_t i = 0; i < rj_whole_steps(e->plan, &schedule->panel, loop); i++)
            emit_loops(l, loop - 1, advance(e, at, loop, ir_index(b, i * lanes)));
    } else {
        ir_loop step = ir_loop_begin(b, "step", ir_index(b, 0), steps);
        emit_loops(l, loop - 1, advance(e, at, loop, ir_mul(b, step.index, ir_index(b, lanes))));
        ir_loop_end(b, &step);
    }
    emit_tail(l, loop, at, steps);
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
        if (keeper_of(schedule, tally, chain) != chain)
            continue;
        rj_fields variables = rj_tally_builders[tally]->begin(&context);
        for (int i = 0; i < RJ_MAX_FIELDS; i++)
            if (variables.at[i])
                variables.at[i] = ir_variable(e->b, variables.at[i], rj_tally_name(tally));
        l->variables[tally][chain] = variables;
    }
}

static ir_value indices_in_panel(const rj_reduce_emitter *e, int chain) {
    const rj_reduce_schedule *schedule = e->schedule;
    const int width = schedule->chains.width;
    int64_t indices[RJ_MAX_WIDTH];
    int64_t rows[RJ_MAX_WIDTH];
    for (int slot = 0; slot < width; slot++) {
        const rj_lane *lane = &schedule->lanes.at[rj_lane_at(schedule->chains, chain, slot)];
        indices[slot] = lane->index;
        rows[slot] = lane->row;
    }
    ir_value known = ir_constant_lanes(e->b, 64, indices, width);
    if (!schedule->panel.rows.index)
        return known;
    ir_value stride = ir_splat(e->b, e->nest.loops[schedule->panel.rows.loop].index, width);
    return ir_mul_add(e->b, ir_constant_lanes(e->b, 64, rows, width), stride, known);
}

static void end_tally(const look *l, rj_tally tally, rj_cells *totals) {
    const rj_reduce_emitter *e = l->emitter;
    const rj_reduce_schedule *schedule = e->schedule;
    const rj_tally_context context = rj_context_at(e, tally, schedule->chains.width);
    rj_fields chains[RJ_MAX_CHAINS];
    for (int chain = 0; chain < schedule->chains.vectors; chain++) {
        chains[chain] = get(e->b, l->variables[tally][keeper_of(schedule, tally, chain)]);
        if (!rj_tally_builders[tally]->close)
            continue;
        chains[chain] =
            rj_tally_builders[tally]->close(&context, chains[chain], indices_in_panel(e, chain));
    }
    rj_fields cells[RJ_MAX_CHAINS];
    rj_fold_chains(e->b, schedule, tally, chains, cells);
    for (int cell = 0; cell < schedule->cells.vectors; cell++)
        totals->at[cell].of[tally] = cells[cell];
}

static void begin_look(look *l, const rj_cells *adjustments) {
    RJ_EACH_TALLY(tally, l->tallies)
        begin_tally(l, tally, adjustments);
}

typedef enum { LOAD, LOAD_IF_RESUMING, STORE } transfer;

/* Stores `value`, or loads one like it, `*bytes` into the memory. Moves on past it. */
static ir_value move(ir_builder *b, transfer way, ir_value value, ir_value memory, int64_t *bytes) {
    ir_value address = ir_offset_by(b, memory, *bytes);
    ir_value moved =
        way == STORE ? ir_store(b, value, address) : ir_load(b, LLVMTypeOf(value), address);
    LLVMSetAlignment(moved, 1);
    *bytes += ir_width(value) * ir_bits(value) / 8;
    return moved;
}

/* Moves the accumulators between their variables and memory. Gives the bytes that they take. */
static int64_t move_accumulators(const look *l, transfer way, ir_value memory) {
    ir_builder *b = l->emitter->b;
    int64_t bytes = 0;
    RJ_EACH_TALLY(tally, l->tallies)
        for (int chain = 0; chain < l->emitter->schedule->chains.vectors; chain++)
            for (int i = 0; i < RJ_MAX_FIELDS; i++) {
                ir_value variable = l->variables[tally][chain].at[i];
                if (!variable)
                    continue;
                ir_value value = ir_get(b, variable);
                ir_value moved = move(b, way, value, memory, &bytes);
                if (way != STORE)
                    ir_set(b, variable,
                           way == LOAD ? moved : ir_select(b, l->resumes, moved, value));
            }
    return bytes;
}

/* The same for the adjustments that are no constants, which lie from `bytes` on. */
static int64_t move_adjustments(look *l, transfer way, ir_value memory, int64_t bytes) {
    RJ_EACH_TALLY(tally, l->tallies)
        for (int chain = 0; chain < l->emitter->schedule->chains.vectors; chain++)
            for (int i = 0; i < RJ_MAX_FIELDS; i++) {
                ir_value *field = &l->adjustments[tally][chain].at[i];
                if (*field && !LLVMIsConstant(*field))
                    *field = move(l->emitter->b, way, *field, memory, &bytes);
            }
    return bytes;
}

int64_t rj_park_group(const rj_reduce_emitter *e, const rj_cells *adjustments, ir_value memory) {
    look l = {.emitter = e, .tallies = e->schedule->numerics.tallies};
    begin_look(&l, adjustments);
    return move_adjustments(&l, STORE, memory, move_accumulators(&l, STORE, memory));
}

void rj_emit_lap_steps(const rj_reduce_emitter *e, const rj_block_view *view,
                       const rj_cells *adjustments, int loop, const ir_value *rows) {
    look l = {.emitter = e, .view = view, .tallies = e->schedule->numerics.tallies};
    ir_value zero = ir_index(e->b, 0);
    begin_look(&l, adjustments);
    move_adjustments(&l, LOAD, view->parked, move_accumulators(&l, LOAD, view->parked));
    for (int i = 0; i < e->schedule->streams; i++) {
        const offsets at = advance(e, first_step(e), loop, rows[i]);
        ir_branch used =
            e->schedule->skips_masked_rows
                ? ir_if_begin(e->b, "used",
                              rj_is_first_used(e, rj_addresses_at(e, view->inputs, at.in)))
                : NULL;
        emit_step(&l, at, zero);
        if (used)
            ir_if_end(e->b, used);
    }
    move_accumulators(&l, STORE, view->parked);
}

void rj_emit_steps(const rj_reduce_emitter *e, const rj_block_view *view, rj_tally_set tallies,
                   const rj_cells *adjustments, ir_value resumes, rj_cells *totals) {
    look l = {.emitter = e, .view = view, .tallies = tallies, .resumes = resumes};
    begin_look(&l, adjustments);
    if (resumes)
        move_accumulators(&l, LOAD_IF_RESUMING, view->parked);
    if (e->schedule->stops_steps)
        l.steps = ir_leavable_begin(e->b, "settled");
    if (tallies && e->schedule->block_steps > 0)
        emit_loops(&l, (int)rj_min(e->schedule->block_loop, e->plan->loop_count - 1),
                   first_step(e));
    if (l.steps)
        ir_if_end(e->b, l.steps);
    RJ_EACH_TALLY(tally, tallies)
        end_tally(&l, tally, totals);
}
