#include "jit/block.h"

#include "jit/convert.h"
#include "jit/flow.h"
#include "jit/pass.h"
#include "jit/vector.h"

#include <string.h>

static rj_scope cell_scope(const rj_site *site, rj_tally tally) {
    return rj_scope_of(site->b, site->nest, tally, site->nest->cells.width);
}

static ir_value first_elements(const rj_site *site, const rj_place *place, int cell) {
    const rj_nest *nest = site->nest;
    if (nest->block_steps > 0)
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
    unfetched.prefetch = NULL;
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

static ir_value new_aim_variable(ir_builder *b, ir_value initial) {
    return ir_variable(b, initial, "aim");
}

static void map_cells(const rj_site *site, ir_value (*function)(ir_builder *, ir_value),
                      const rj_cells *from, rj_cells *to) {
    for (int cell = 0; cell < site->nest->cells.vectors; cell++)
        RJ_EACH_TALLY(tally, site->nest->method.tallies)
            for (int i = 0; i < RJ_MAX_FIELDS; i++) {
                ir_value field = from->at[cell].of[tally].at[i];
                to->at[cell].of[tally].at[i] = field ? function(site->b, field) : NULL;
            }
}

/* Leaves `aims` as the last look had them. */
static void look(const rj_site *site, const rj_place *place, rj_cells *aims, rj_cells *totals) {
    ir_builder *b = site->b;
    const rj_nest *nest = site->nest;
    if (nest->looks == 1) {
        rj_emit_pass(site, place, nest->method.tallies, aims, totals);
        return;
    }
    rj_cells variables;
    map_cells(site, new_aim_variable, aims, &variables);
    ir_loop loop = ir_loop_begin(b, "look", ir_index(b, 0), ir_index(b, nest->looks));
    map_cells(site, ir_get, &variables, aims);
    rj_emit_pass(site, place, nest->method.tallies, aims, totals);
    ir_retry_end(b, &loop, review(site, place, aims, totals, &variables));
}

void rj_emit_block(const rj_site *site, const rj_place *place, rj_cells *states) {
    rj_cells aims = {0};
    rj_cells totals = {0};
    take_aim(site, place, &totals, &aims);
    look(site, place, &aims, &totals);
    memset(states, 0, sizeof *states);
    RJ_EACH_TALLY(tally, site->nest->method.tallies) {
        const rj_tally_builder *builder = rj_tally_builders[tally];
        const rj_scope scope = cell_scope(site, tally);
        for (int cell = 0; cell < site->nest->cells.vectors; cell++) {
            const rj_block block = block_of(place, &aims, &totals, cell);
            states->at[cell].of[tally] =
                builder->flush ? builder->flush(&scope, &block) : totals.at[cell].of[tally];
        }
    }
}
