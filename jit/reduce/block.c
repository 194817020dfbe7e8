/* The looks at a block: choose adjustments, run the steps, review the totals, and flush them. */
#include "jit/reduce/block.h"

#include "jit/ir/convert.h"
#include "jit/ir/flow.h"
#include "jit/ir/vector.h"
#include "jit/reduce/operands.h"
#include "jit/reduce/steps.h"
#include "jit/tallies/bundle.h"

#include <string.h>

static rj_tally_context cell_context(const rj_reduce_emitter *e, rj_tally tally) {
    return rj_context_at(e, tally, e->schedule->cells.width);
}

/* The lanes whose element has no part in the result, or NULL if there can be none. */
static ir_value is_idle(const rj_tally_context *c, rj_sample sample) {
    if (!sample.weights)
        return rj_is_left_out(c, sample);
    ir_value weights = rj_used_weights(c, sample);
    return ir_equal(c->b, weights, ir_like(weights, 0));
}

/* Each output's first element in the block that has a part in its result. If none of the first few
 * has, 0. */
static ir_value sample_elements(const rj_reduce_emitter *e, const rj_block_view *view, int cell) {
    const rj_reduce_schedule *schedule = e->schedule;
    ir_builder *b = e->b;
    ir_type lane = ir_element_type(b, e->plan->recipe.dtype);
    ir_value found = ir_constant(LLVMVectorType(lane, (unsigned)schedule->cells.width), 0);
    const rj_tally_context context = cell_context(e, RJ_TALLY_MOMENTS);
    for (int i = schedule->samples - 1; schedule->block_steps > 0 && i >= 0; i--) {
        rj_offsets at = rj_no_offsets(e);
        if (i > 0) {
            ir_value extent = e->nest.loops[schedule->sampled_loop].extent;
            ir_value last = ir_sub(b, ir_min(b, extent, view->count), ir_index(b, 1));
            at = rj_move_along(e, at, schedule->sampled_loop, ir_min(b, ir_index(b, i), last));
        }
        const rj_sample sample = rj_load_firsts(e, rj_addresses_at(e, view->inputs, at), cell);
        ir_value idle = is_idle(&context, sample);
        found = idle ? ir_select(b, idle, found, sample.elements) : sample.elements;
    }
    return found;
}

void rj_choose_adjustments(const rj_reduce_emitter *e, const rj_block_view *view,
                           rj_cells *previews, rj_cells *adjustments) {
    const rj_reduce_schedule *schedule = e->schedule;
    rj_tally_set previewed = 0;
    RJ_EACH_TALLY(tally, schedule->numerics.tallies)
        if (rj_tally_builders[tally]->previews)
            previewed |= 1U << rj_tally_builders[tally]->previews;
    rj_block_view unfetched = *view;
    unfetched.prefetcher = (rj_prefetcher){0};
    if (previewed)
        rj_emit_steps(e, &unfetched, previewed, NULL, NULL, previews);

    RJ_EACH_TALLY(tally, schedule->numerics.tallies) {
        const rj_tally_builder *builder = rj_tally_builders[tally];
        const rj_tally_context context = cell_context(e, tally);
        for (int cell = 0; builder->adjustment && cell < schedule->cells.vectors; cell++)
            adjustments->at[cell].of[tally] = builder->adjustment(
                &context, builder->previews ? previews->at[cell].of[builder->previews].at[0]
                                            : sample_elements(e, view, cell));
    }
}

static rj_block block_of(const rj_block_view *view, const rj_cells *adjustments,
                         const rj_cells *totals, int cell) {
    return (rj_block){&adjustments->at[cell], &totals->at[cell], view->count, view->index};
}

/* Sets the variables to the next look's adjustments. Gives whether there is to be one. */
static ir_value review(const rj_reduce_emitter *e, const rj_block_view *view,
                       const rj_cells *adjustments, const rj_cells *totals,
                       const rj_cells *variables) {
    ir_builder *b = e->b;
    ir_value again = NULL;
    for (int cell = 0; cell < e->schedule->cells.vectors; cell++) {
        const rj_block block = block_of(view, adjustments, totals, cell);
        rj_bundle next = adjustments->at[cell];
        ir_value lanes = rj_review_bundle(cell_context(e, RJ_TALLY_NONE), &block, &next);
        if (lanes)
            again = again ? ir_or(b, again, lanes) : lanes;
        RJ_EACH_TALLY(tally, e->schedule->numerics.tallies)
            for (int i = 0; i < RJ_MAX_FIELDS; i++)
                if (next.of[tally].at[i])
                    ir_set(b, variables->at[cell].of[tally].at[i], next.of[tally].at[i]);
    }
    return ir_named(ir_any(b, again), "again");
}

static ir_value new_variable(ir_builder *b, ir_value initial, ir_value unused) {
    (void)unused;
    return ir_variable(b, initial, "carried");
}

static ir_value read_variable(ir_builder *b, ir_value variable, ir_value unused) {
    (void)unused;
    return ir_get(b, variable);
}

static ir_value write_variable(ir_builder *b, ir_value value, ir_value variable) {
    ir_set(b, variable, value);
    return variable;
}

/* Sets each field of `to` to the function of that field in `from`, and of itself. */
static void map_cells(const rj_reduce_emitter *e,
                      ir_value (*function)(ir_builder *, ir_value, ir_value), const rj_cells *from,
                      rj_cells *to) {
    for (int cell = 0; cell < e->schedule->cells.vectors; cell++)
        RJ_EACH_TALLY(tally, e->schedule->numerics.tallies)
            for (int i = 0; i < RJ_MAX_FIELDS; i++) {
                ir_value field = from->at[cell].of[tally].at[i];
                ir_value *result = &to->at[cell].of[tally].at[i];
                *result = field ? function(e->b, field, *result) : NULL;
            }
}

static void flush(const rj_reduce_emitter *e, const rj_block_view *view,
                  const rj_cells *adjustments, const rj_cells *totals, rj_cells *states) {
    RJ_EACH_TALLY(tally, e->schedule->numerics.tallies) {
        const rj_tally_builder *builder = rj_tally_builders[tally];
        const rj_tally_context context = cell_context(e, tally);
        for (int cell = 0; cell < e->schedule->cells.vectors; cell++) {
            const rj_block block = block_of(view, adjustments, totals, cell);
            states->at[cell].of[tally] =
                builder->flush ? builder->flush(&context, &block) : totals->at[cell].of[tally];
        }
    }
}

/* What the looks at one block share. */
typedef struct {
    rj_cells adjustments;
    rj_cells next_adjustments; /* variables */
    rj_cells totals;
} looks;

/* Reads the block until its adjustments are right, or `count` times. */
static void look(const rj_reduce_emitter *e, const rj_block_view *view, int count, looks *l,
                 rj_cells *states) {
    ir_builder *b = e->b;
    ir_loop loop = ir_loop_begin(b, "look", ir_index(b, 0), ir_index(b, count));
    map_cells(e, read_variable, &l->next_adjustments, &l->adjustments);
    ir_value resumes = view->parked ? ir_equal(b, loop.index, ir_index(b, 0)) : NULL;
    rj_emit_steps(e, view, e->schedule->numerics.tallies, &l->adjustments, resumes, &l->totals);
    if (count > 1)
        ir_retry_end(b, &loop, review(e, view, &l->adjustments, &l->totals, &l->next_adjustments));
    flush(e, view, &l->adjustments, &l->totals, states);
}

/* A first look with cheaper code, and the usual looks only if it fails. An output that
 * needs no second look gets the same bits from either. */
static void look_quickly(const rj_reduce_emitter *e, const rj_block_view *view, looks *l,
                         rj_cells *states) {
    rj_reduce_emitter first = *e;
    first.is_quick_look = true;
    ir_value resumes = view->parked ? ir_constant_bits(ir_int_type(e->b, 1), true) : NULL;
    rj_emit_steps(&first, view, e->schedule->numerics.tallies, &l->adjustments, resumes,
                  &l->totals);
    ir_value again = review(&first, view, &l->adjustments, &l->totals, &l->next_adjustments);
    rj_cells variables = {0};
    flush(&first, view, &l->adjustments, &l->totals, states);
    map_cells(e, new_variable, states, &variables);

    rj_block_view unfetched = *view;
    unfetched.prefetcher = (rj_prefetcher){0};
    unfetched.parked = NULL;
    ir_branch branch = ir_rare_if_begin(e->b, "again", again);
    look(e, &unfetched, e->schedule->looks - 1, l, states);
    map_cells(e, write_variable, states, &variables);
    ir_if_end(e->b, branch);
    map_cells(e, read_variable, &variables, states);
}

void rj_emit_block(const rj_reduce_emitter *e, const rj_block_view *view, rj_cells *states) {
    looks l = {0};
    memset(states, 0, sizeof *states);
    rj_choose_adjustments(e, view, &l.totals, &l.adjustments);
    map_cells(e, new_variable, &l.adjustments, &l.next_adjustments);
    if (e->schedule->has_quick_look)
        look_quickly(e, view, &l, states);
    else
        look(e, view, e->schedule->looks, &l, states);
}
