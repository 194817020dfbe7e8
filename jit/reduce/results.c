/* Sorts a group's outputs by address, finishes them, and stores them in as few runs as can be. */
#include "jit/reduce/results.h"

#include "jit/finish/finish.h"
#include "jit/ir/flow.h"
#include "jit/ir/vector.h"
#include "jit/reduce/cell_memory.h"
#include "jit/reduce/cuts.h"

rj_outputs rj_load_outputs(const rj_reduce_emitter *e, ir_value array) {
    rj_outputs outputs;
    for (int i = 0; i < rj_output_count(&e->plan->recipe); i++)
        outputs.at[i] = ir_load_pointer(e->b, array, i, "output");
    return outputs;
}

/* Where the lanes of a group's cells go, by rising offset. */
typedef struct {
    rj_packing cells;
    int lanes[RJ_MAX_LANES];
    ir_value out;
} scattering;

/* Stores the lanes of one row at that row's own address, or with a `row` of -1 all lanes. */
static void scatter_row(const rj_reduce_emitter *e, const scattering *to, const ir_value *vectors,
                        ir_value base, int row) {
    const rj_rows *rows = &e->schedule->panel.rows;
    int slots[RJ_MAX_LANES];
    int64_t offsets[RJ_MAX_LANES];
    int count = 0;
    for (int i = 0; i < to->cells.lanes; i++) {
        const rj_lane *lane = &e->schedule->kept.at[to->lanes[i]];
        if (row >= 0 && lane->row != row)
            continue;
        slots[count] = rj_slot_of(to->cells, to->lanes[i]);
        offsets[count++] =
            lane->out - (row >= 0 && !rows->out ? row * e->plan->loops[rows->loop].out : 0);
    }
    if (row > 0)
        base = ir_stride(e->b, base, rj_row_of(e, row), e->nest.loops[rows->loop].out,
                         ir_bits(vectors[0]) / 8);
    ir_scatter(e->b, vectors, slots, offsets, count, base);
}

static void scatter_rows(const rj_reduce_emitter *e, const scattering *to, const ir_value *vectors,
                         ir_value base) {
    const rj_panel *panel = &e->schedule->panel;
    for (int row = 0; row < panel->lanes[panel->rows.loop]; row++)
        scatter_row(e, to, vectors, base, row);
}

static void scatter(const rj_reduce_emitter *e, const scattering *to, const ir_value *vectors,
                    ir_value array, int bytes) {
    ir_builder *b = e->b;
    const rj_panel *panel = &e->schedule->panel;
    ir_value base = ir_offset(b, array, to->out, bytes);
    if (panel->rows.out) {
        scatter_rows(e, to, vectors, base);
    } else if (!panel->rows.repeats) {
        scatter_row(e, to, vectors, base, -1);
    } else {
        ir_value are_few = ir_less(b, e->nest.loops[panel->rows.loop].extent,
                                   ir_index(b, panel->lanes[panel->rows.loop]));
        ir_branch branch = ir_rare_if_begin(b, "few_rows", are_few);
        scatter_rows(e, to, vectors, base);
        ir_if_end(b, branch);
        branch = ir_if_begin(b, "all_rows", ir_not(b, are_few));
        scatter_row(e, to, vectors, base, -1);
        ir_if_end(b, branch);
    }
}

static void store_finished(const rj_reduce_emitter *e, const scattering *to,
                           const rj_bundle *states, const rj_outputs *outputs) {
    ir_builder *b = e->b;
    const rj_recipe *recipe = &e->plan->recipe;
    for (int i = 0; i < recipe->output_count; i++) {
        ir_value results[RJ_MAX_CHAINS];
        for (int cell = 0; cell < to->cells.vectors; cell++)
            results[cell] = rj_finish(b, e->schedule, i, &states[cell], &e->nest, to->cells.width);
        scatter(e, to, results, outputs->at[i], rj_dtypes[recipe->out_dtypes[i]].bytes);
    }
}

static void store_unfinished(const rj_reduce_emitter *e, const scattering *to,
                             const rj_bundle *states, ir_value arrays) {
    rj_state_layout layout;
    rj_state_layout_of(&e->schedule->numerics, RJ_STATE_LANES, &layout);
    for (int i = 0; i < layout.count; i++) {
        const rj_state_array *array = &layout.arrays[i];
        ir_value fields[RJ_MAX_CHAINS];
        for (int cell = 0; cell < to->cells.vectors; cell++)
            fields[cell] = states[cell].of[array->tally].at[array->field];
        scatter(e, to, fields, rj_state_array_at(e->b, arrays, array, e->nest.outputs),
                array->bytes);
    }
}

/* Stores the first `cells.lanes` of the panel's outputs. */
static void store_cells(const rj_reduce_emitter *e, rj_packing cells, const rj_bundle *states,
                        const rj_outputs *outputs, ir_value out) {
    scattering to = {.cells = cells, .out = out};
    const rj_lane *kept = e->schedule->kept.at;
    for (int lane = 0; lane < cells.lanes; lane++) {
        int at = lane;
        for (; at > 0 && kept[to.lanes[at - 1]].out > kept[lane].out; at--)
            to.lanes[at] = to.lanes[at - 1];
        to.lanes[at] = lane;
    }
    if (e->plan->recipe.role == RJ_ROLE_BATCH)
        store_unfinished(e, &to, states, outputs->at[0]);
    else
        store_finished(e, &to, states, outputs);
}

void rj_store_results(const rj_reduce_emitter *e, const rj_cells *states, const rj_outputs *outputs,
                      ir_value out) {
    store_cells(e, e->schedule->cells, states->at, outputs, out);
}

void rj_store_results_from(const rj_reduce_emitter *e, ir_value state, const rj_outputs *outputs,
                           ir_value out) {
    ir_builder *b = e->b;
    const rj_packing cells = e->schedule->cells;
    const int64_t cell_bytes = e->schedule->cell_layout.bytes;
    rj_cells states;
    if (!e->schedule->finishes_by_cell) {
        for (int cell = 0; cell < cells.vectors; cell++)
            rj_load_cell(b, e->schedule, ir_offset_by(b, state, cell * cell_bytes),
                         &states.at[cell]);
        rj_store_results(e, &states, outputs, out);
        return;
    }
    ir_loop cell = ir_loop_begin(b, "cell", ir_index(b, 0), ir_index(b, cells.vectors));
    ir_value lane = ir_min(b, ir_mul(b, cell.index, ir_index(b, cells.width)),
                           ir_index(b, cells.lanes - cells.width));
    rj_load_cell(b, e->schedule, ir_offset(b, state, cell.index, cell_bytes), states.at);
    store_cells(e, rj_pack_lanes(cells.width, cells.width), states.at, outputs,
                ir_mul_add(b, lane, ir_index(b, e->schedule->kept.at[1].out), out));
    ir_loop_end(b, &cell);
}
