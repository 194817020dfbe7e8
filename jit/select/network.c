/* For each group: loads a row of keys for each element of the slices, sorts the rows, and picks
 * each lane's two ranks from them. */
#include "jit/select/network.h"

#include "jit/ir/vector.h"
#include "jit/select/keys.h"
#include "jit/select/loads.h"
#include "jit/select/locate.h"
#include "jit/select/ranks.h"
#include "jit/select/results.h"
#include "jit/select/sort.h"
#include "shape/base/arith.h"
#include "shape/schedule/select/network.h"

typedef struct {
    const rj_select_emitter *emitter;
    ir_value outputs;
    rj_location location;
    rj_census census;
    ir_value prefetch_bytes;     /* ahead of each row that is loaded, or NULL */
    ir_value buffer;             /* or NULL, */
    ir_value rows[RJ_MAX_WIRES]; /* and these if the network is unrolled */
} group;

static void load_samples(const group *g, rj_addresses run, ir_value first, int count,
                         rj_sample *samples) {
    const rj_select_emitter *e = g->emitter;
    rj_addresses at = rj_step_along(e, run, &e->reduced, first);
    rj_load_tile(e, at, (rj_tile){&e->kept, e->schedule->lanes, &e->reduced, count}, samples);
    if (g->prefetch_bytes)
        ir_prefetch(e->b, ir_offset(e->b, at.of[RJ_OPERAND_DATA], g->prefetch_bytes, 1), 2);
}

/* The last tile of a run moves back, and only its new rows are used. */
static void load_values(group *g) {
    const rj_select_emitter *e = g->emitter;
    const int tile = e->schedule->tile;
    const int extent = (int)LLVMConstIntGetSExtValue(e->reduced.extent);
    for (int row = 0; row < e->plan->count;) {
        rj_addresses run = rj_locate_run(e, g->location.in, ir_index(e->b, row / extent));
        const int first = (int)rj_min(row % extent, extent - tile);
        rj_sample samples[RJ_MAX_TILE];
        load_samples(g, run, ir_index(e->b, first), tile, samples);
        for (int i = row % extent - first; i < tile; i++)
            g->rows[row++] = rj_keys_of(e, samples[i], &g->census);
    }
}

static void load_part(const group *g, rj_addresses run, ir_value rows, ir_value begin, ir_value end,
                      int tile) {
    const rj_select_emitter *e = g->emitter;
    ir_builder *b = e->b;
    ir_range step = ir_for_begin(b, tile > 1 ? "tile" : "row", begin, end, ir_index(b, tile));
    rj_sample samples[RJ_MAX_TILE];
    load_samples(g, run, step.index, tile, samples);
    ir_value first = rj_row_at(e, rows, step.index);
    for (int i = 0; i < tile; i++)
        ir_store(b, rj_keys_of(e, samples[i], &g->census), rj_row_at(e, first, ir_index(b, i)));
    ir_for_end(b, &step);
}

static void load_buffer(const group *g, ir_value runs) {
    const rj_select_emitter *e = g->emitter;
    ir_builder *b = e->b;
    const int tile = e->schedule->tile;
    ir_value zero = ir_index(b, 0);
    ir_loop each = ir_loop_begin(b, "run", zero, runs);
    rj_addresses run = rj_locate_run(e, g->location.in, each.index);
    ir_value rows = rj_row_at(e, g->buffer, ir_mul(b, each.index, e->reduced.extent));
    ir_value tiled = tile > 1 ? ir_and(b, e->reduced.extent, ir_index(b, -tile)) : zero;
    if (tile > 1)
        load_part(g, run, rows, zero, tiled, tile);
    load_part(g, run, rows, tiled, e->reduced.extent, 1);
    ir_loop_end(b, &each);
}

/* Picking */

/* The ranks that a quantile can have. They fall as elements are absent. */
static uint64_t possible_ranks(const rj_select_emitter *e, int quantile) {
    const rj_ranks ranks = rj_ranks_of(e, ir_index(e->b, quantile), e->nest.count);
    const uint64_t lower = UINT64_C(1) << LLVMConstIntGetSExtValue(ranks.lower);
    const uint64_t upper = UINT64_C(1) << LLVMConstIntGetSExtValue(ranks.upper);
    return rj_leaves_out(e->recipe) ? upper | (upper - 1) : lower | upper;
}

/* Each bit of the ranks halves the rows that are left to choose from. */
static ir_value pick_value(const group *g, ir_value rank, uint64_t possible) {
    ir_builder *b = g->emitter->b;
    if (LLVMIsConstant(rank))
        return g->rows[LLVMConstIntGetSExtValue(rank)];
    int count = __builtin_popcountll(possible);
    ir_value rows[RJ_MAX_WIRES] = {0};
    for (int i = 0; i < count; i++)
        rows[i] = g->rows[i];
    for (int bit = 1; count > 1; bit *= 2, count = (count + 1) / 2) {
        ir_value is_set = ir_unequal(b, ir_and(b, rank, ir_like(rank, bit)), ir_like(rank, 0));
        for (int i = 0; i < count; i += 2)
            rows[i / 2] = i + 1 < count ? ir_select(b, is_set, rows[i + 1], rows[i]) : rows[i];
    }
    return rows[0];
}

static void give_from_values(const group *g, rj_presence presence, int quantile) {
    const rj_select_emitter *e = g->emitter;
    const rj_ranks ranks = rj_ranks_of(e, ir_index(e->b, quantile), presence.present);
    const uint64_t possible = possible_ranks(e, quantile);
    rj_neighbours found = {pick_value(g, ranks.lower, possible), NULL, ranks.weight,
                           presence.is_void};
    found.upper = ranks.upper == ranks.lower ? found.lower : pick_value(g, ranks.upper, possible);
    rj_store_quantile(e, found, g->outputs, ir_index(e->b, quantile), g->location.out);
}

/* Puts a vector on the stack, from where any of its lanes load cheaply. It may be NULL. */
static ir_value spill(ir_builder *b, ir_value vector) {
    if (!vector)
        return NULL;
    ir_value room = ir_stack_buffer(b, ir_width(vector) * ir_bits(vector) / 8, "lanes");
    ir_store(b, vector, room);
    return LLVMBuildFreeze(b->builder, room, ""); /* or LLVM would take them from the register */
}

static ir_value reload(ir_builder *b, ir_value vector, ir_value spilled, ir_value first,
                       int lanes) {
    if (!vector)
        return NULL;
    return ir_load(b, LLVMVectorType(ir_lane_type(vector), (unsigned)lanes),
                   ir_offset(b, spilled, first, ir_bits(vector) / 8));
}

/* `part` points to the first of `lanes` keys in the buffer's first row. */
static ir_value pick_from_buffer(const rj_select_emitter *e, ir_value part, int lanes,
                                 ir_value rank) {
    ir_builder *b = e->b;
    if (!ir_is_vector(rank))
        return ir_load(b, rj_key_type(e, lanes), rj_row_at(e, part, rank));
    ir_value ranks = spill(b, rank);
    ir_value keys = LLVMGetPoison(rj_key_type(e, lanes));
    for (int lane = 0; lane < lanes; lane++) {
        ir_value own =
            ir_load(b, ir_lane_type(rank), ir_offset_by(b, ranks, lane * ir_bits(rank) / 8));
        ir_value row = rj_row_at(e, part, ir_resize(b, own, 64, false));
        keys = ir_with_lane(
            b, keys, lane,
            ir_load(b, ir_lane_type(keys), ir_offset_by(b, row, lane * rj_key_bytes(e))));
    }
    return keys;
}

/* A few lanes at a time, since the arithmetic may be in f64, and would be long to compile for all.
 */
static void give_from_buffer(const group *g, rj_census census) {
    enum { PART_LANES = 16 };
    const rj_select_emitter *e = g->emitter;
    ir_builder *b = e->b;
    const int lanes = (int)rj_min(e->schedule->lanes, PART_LANES);
    const rj_census spilled = {spill(b, census.absent), spill(b, census.peak)};
    ir_loop each =
        ir_loop_begin(b, "part", ir_index(b, 0), ir_index(b, e->schedule->lanes / lanes));
    ir_value first = ir_mul(b, each.index, ir_index(b, lanes));
    ir_value part = rj_key_at(e, g->buffer, first);
    const rj_presence presence =
        rj_presence_of(e, (rj_census){reload(b, census.absent, spilled.absent, first, lanes),
                                      reload(b, census.peak, spilled.peak, first, lanes)});
    ir_loop quantile = ir_loop_begin(b, "quantile", ir_index(b, 0), rj_quantile_count(e));
    const rj_ranks ranks = rj_ranks_of(e, quantile.index, presence.present);
    rj_neighbours found = {pick_from_buffer(e, part, lanes, ranks.lower), NULL, ranks.weight,
                           presence.is_void};
    found.upper =
        ranks.upper == ranks.lower ? found.lower : pick_from_buffer(e, part, lanes, ranks.upper);
    rj_store_quantile(e, found, g->outputs, quantile.index,
                      ir_mul_add(b, first, e->kept.out, g->location.out));
    ir_loop_end(b, &quantile);
    ir_loop_end(b, &each);
}

/* Groups */

static void sort_values(group *g) {
    const rj_select_emitter *e = g->emitter;
    const int count = (int)e->plan->count;
    uint64_t ranks = g->buffer ? UINT64_MAX : 0;
    for (int i = 0; !g->buffer && i < e->recipe->output_count; i++)
        ranks |= possible_ranks(e, i);
    rj_sort_values(e->b, g->rows, count, ranks);
    for (int row = 0; g->buffer && row < count; row++)
        ir_store(e->b, g->rows[row], rj_row_at(e, g->buffer, ir_index(e->b, row)));
}

/* A short sort is over too soon to fetch the next group, so its loads fetch a few lines ahead. */
static ir_value prefetch_distance(const rj_select_emitter *e) {
    enum { SHORT = 64, AHEAD = 4 * RJ_LINE_BYTES };
    ir_builder *b = e->b;
    if (e->kept.in != ir_index(b, 1))
        return NULL;
    return ir_select(b, ir_less(b, e->nest.count, ir_index(b, SHORT)), ir_index(b, AHEAD),
                     ir_index(b, 0));
}

/* Down columns they are those beside this group's. Along rows they follow it, if the rows adjoin.
 */
static rj_lines next_lines(const group *g) {
    const rj_select_emitter *e = g->emitter;
    ir_builder *b = e->b;
    const int bytes = rj_stride_bytes(e->recipe, RJ_OPERAND_DATA);
    ir_value data = g->location.in.of[RJ_OPERAND_DATA];
    if (e->kept.in == ir_index(b, 1))
        return (rj_lines){ir_offset_by(b, data, 2 * RJ_LINE_BYTES - 1),
                          ir_mul(b, e->reduced.in, ir_index(b, bytes))};
    if (e->reduced.in != ir_index(b, 1))
        return (rj_lines){0};
    return (rj_lines){ir_stride(b, data, ir_index(b, e->schedule->lanes), e->kept.in, bytes),
                      ir_index(b, e->schedule->lanes * bytes)};
}

static void emit_group(group *g, ir_value runs) {
    const rj_select_emitter *e = g->emitter;
    g->census = rj_census_begin(e, e->schedule->lanes);
    if (e->schedule->unrolls) {
        load_values(g);
        sort_values(g);
    } else {
        load_buffer(g, runs);
        rj_sort_rows(e, g->buffer, next_lines(g));
    }
    const rj_census census = rj_census_get(e, g->census);
    if (g->buffer)
        give_from_buffer(g, census);
    for (int i = 0; !g->buffer && i < e->recipe->output_count; i++)
        give_from_values(g, rj_presence_of(e, census), i);
}

void rj_emit_network_units(void *emitter, ir_value function, ir_value begin, ir_value end) {
    rj_select_emitter *e = emitter;
    ir_builder *b = e->b;
    rj_select_enter(e, rj_call_of(e->whole, function));
    group g = {.emitter = e,
               .outputs = LLVMGetParam(function, 1),
               .prefetch_bytes = prefetch_distance(e),
               .buffer = e->schedule->picks_from_registers ? NULL : rj_rows_begin(e)};
    ir_value runs = ir_div(b, e->nest.count, e->reduced.extent);
    ir_value groups = rj_groups_in_line(e);
    ir_loop line = ir_loop_begin(b, "line", ir_div(b, begin, groups), ir_ceil_div(b, end, groups));
    const rj_location start = rj_locate_line(e, LLVMGetParam(function, 0), line.index);
    ir_value before = ir_mul(b, line.index, groups);
    ir_loop each = ir_loop_begin(b, "group", ir_max(b, ir_sub(b, begin, before), ir_index(b, 0)),
                                 ir_min(b, ir_sub(b, end, before), groups));
    g.location = rj_group_of_line(e, start, each.index);
    emit_group(&g, runs);
    ir_loop_end(b, &each);
    ir_loop_end(b, &line);
}
