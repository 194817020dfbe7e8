#include "jit/block.h"

#include "jit/convert.h"
#include "jit/flow.h"
#include "jit/pass.h"
#include "jit/vector.h"

#include <string.h>

static rj_scope cell_scope(const rj_site *site, rj_tally tally) {
    return rj_scope_at(site, tally, site->nest->cells.width);
}

static ir_value first_elements(const rj_site *site, const rj_place *place, int cell) {
    const rj_nest *nest = site->nest;
    if (nest->block_steps > 0 && !nest->hurries)
        return rj_load_lanes(site, &site->kept, nest->cells, cell, place->input);
    ir_type lane = ir_element_type(site->b, site->plan->recipe.dtype);
    return ir_constant(LLVMVectorType(lane, (unsigned)nest->cells.width), 0);
}

static void take_aim(const rj_site *site, const rj_place *place, rj_cells *previews,
                     rj_cells *aims) {
    const rj_nest *nest = site->nest;
    rj_tally_set previewed = 0;
    RJ_EACH_TALLY(tally, nest->method.tallies)
        if (rj_tally_builders[tally]->previews)
            previewed |= 1U << rj_tally_builders[tally]->previews;
    rj_place unfetched = *place;
    unfetched.prefetcher = (rj_prefetcher){0};
    if (previewed)
        rj_emit_pass(site, &unfetched, previewed, NULL, previews);

    RJ_EACH_TALLY(tally, nest->method.tallies) {
        const rj_tally_builder *builder = rj_tally_builders[tally];
        const rj_scope scope = cell_scope(site, tally);
        for (int cell = 0; builder->aim && cell < nest->cells.vectors; cell++)
            aims->at[cell].of[tally] = builder->aim(
                &scope, builder->previews ? previews->at[cell].of[builder->previews].at[0]
                                          : first_elements(site, place, cell));
    }
}

static rj_block block_of(const rj_place *place, const rj_cells *aims, const rj_cells *totals,
                         int cell) {
    return (rj_block){&aims->at[cell], &totals->at[cell], place->count, place->index};
}

/* Sets the variables to the next look's aims. Gives whether there is to be one. */
static ir_value review(const rj_site *site, const rj_place *place, const rj_cells *aims,
                       const rj_cells *totals, const rj_cells *variables) {
    ir_builder *b = site->b;
    ir_value again = NULL;
    RJ_EACH_TALLY(tally, site->nest->method.tallies) {
        const rj_tally_builder *builder = rj_tally_builders[tally];
        const rj_scope scope = cell_scope(site, tally);
        for (int cell = 0; builder->review && cell < site->nest->cells.vectors; cell++) {
            const rj_block block = block_of(place, aims, totals, cell);
            rj_fields aim = aims->at[cell].of[tally];
            ir_value lanes = builder->review(&scope, &block, &aim);
            if (lanes)
                again = again ? ir_or(b, again, lanes) : lanes;
            for (int i = 0; i < RJ_MAX_FIELDS; i++)
                if (aim.at[i])
                    ir_set(b, variables->at[cell].of[tally].at[i], aim.at[i]);
        }
    }
    return ir_named(ir_any(b, again), "again");
}

static ir_value new_variable(ir_builder *b, ir_value initial, ir_value unused) {
    (void)unused;
    return ir_variable(b, initial, "kept");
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
static void map_cells(const rj_site *site, ir_value (*function)(ir_builder *, ir_value, ir_value),
                      const rj_cells *from, rj_cells *to) {
    for (int cell = 0; cell < site->nest->cells.vectors; cell++)
        RJ_EACH_TALLY(tally, site->nest->method.tallies)
            for (int i = 0; i < RJ_MAX_FIELDS; i++) {
                ir_value field = from->at[cell].of[tally].at[i];
                ir_value *result = &to->at[cell].of[tally].at[i];
                *result = field ? function(site->b, field, *result) : NULL;
            }
}

static void flush(const rj_site *site, const rj_place *place, const rj_cells *aims,
                  const rj_cells *totals, rj_cells *states) {
    RJ_EACH_TALLY(tally, site->nest->method.tallies) {
        const rj_tally_builder *builder = rj_tally_builders[tally];
        const rj_scope scope = cell_scope(site, tally);
        for (int cell = 0; cell < site->nest->cells.vectors; cell++) {
            const rj_block block = block_of(place, aims, totals, cell);
            states->at[cell].of[tally] =
                builder->flush ? builder->flush(&scope, &block) : totals->at[cell].of[tally];
        }
    }
}

/* What the looks at one block share. */
typedef struct {
    rj_cells aims;
    rj_cells next_aims; /* variables */
    rj_cells totals;
} looks;

/* Reads the block until its aims are right, or `count` times. */
static void look(const rj_site *site, const rj_place *place, int count, looks *l,
                 rj_cells *states) {
    ir_builder *b = site->b;
    ir_loop loop = ir_loop_begin(b, "look", ir_index(b, 0), ir_index(b, count));
    map_cells(site, read_variable, &l->next_aims, &l->aims);
    rj_emit_pass(site, place, site->nest->method.tallies, &l->aims, &l->totals);
    if (count > 1)
        ir_retry_end(b, &loop, review(site, place, &l->aims, &l->totals, &l->next_aims));
    flush(site, place, &l->aims, &l->totals, states);
}

/* A first look with constant aims, and the usual looks only if it fails. An output that needs no
 * second look gets the same bits from either. */
static void hurry(const rj_site *site, const rj_place *place, looks *l, rj_cells *states) {
    rj_site first = *site;
    first.unshifted = true;
    rj_emit_pass(&first, place, site->nest->method.tallies, &l->aims, &l->totals);
    ir_value again = review(&first, place, &l->aims, &l->totals, &l->next_aims);
    rj_cells variables = {0};
    flush(&first, place, &l->aims, &l->totals, states);
    map_cells(site, new_variable, states, &variables);

    rj_place unfetched = *place;
    unfetched.prefetcher = (rj_prefetcher){0};
    ir_branch branch = ir_rare_if_begin(site->b, "again", again);
    look(site, &unfetched, site->nest->looks - 1, l, states);
    map_cells(site, write_variable, states, &variables);
    ir_if_end(site->b, branch);
    map_cells(site, read_variable, &variables, states);
}

void rj_emit_block(const rj_site *site, const rj_place *place, rj_cells *states) {
    looks l = {0};
    memset(states, 0, sizeof *states);
    take_aim(site, place, &l.totals, &l.aims);
    map_cells(site, new_variable, &l.aims, &l.next_aims);
    if (site->nest->hurries)
        hurry(site, place, &l, states);
    else
        look(site, place, site->nest->looks, &l, states);
}
