/* How many groups make a strip, and how many chunks a unit. */
#include "shape/schedule/reduce/share.h"

#include "shape/base/arith.h"
#include "shape/schedule/reduce/blocks.h"
#include "shape/schedule/reduce/measure.h"
#include "shape/schedule/reduce/revisit.h"
#include "shape/schedule/reduce/transpose.h"

#include <math.h>

/* Several pieces for each thread that the work is worth, so that their shares come out even. Groups
 * that park lose more by each cut. */
static int64_t wanted_pieces(const rj_reduce_schedule *s) {
    const int64_t each = s->parks ? 1 : 8;
    const int64_t most = s->parks ? RJ_MAX_CHUNKS / 4 : RJ_MAX_CHUNKS;
    const int64_t threads = (int64_t)fmin(s->cycles / RJ_CYCLES_PER_THREAD, RJ_MAX_CHUNKS);
    return threads < 2 ? 1 : rj_min(rj_floor_pow2(threads) * each, most);
}

static int64_t group_state_bytes(const rj_reduce_schedule *s) {
    const rj_packing cells = s->cells;
    return rj_max((int64_t)cells.vectors * cells.width * s->tally_cost.state_bytes, 1);
}

/* The most groups that a strip may have, for all that it holds to fit the stack. */
static int64_t fitting_groups(const rj_reduce_schedule *s) {
    rj_state_layout layout;
    rj_lay_out_states(&s->numerics, true, 1, &layout);
    const int64_t output_bytes =
        (s->blocks > 1 ? 2 * layout.output_bytes : 0) + (s->parks ? s->tally_cost.parked_bytes : 0);
    const int64_t group_bytes = output_bytes * s->cells.vectors * s->cells.width + rj_held_bytes(s);
    return group_bytes ? rj_max(RJ_STRIP_BYTES / group_bytes, rj_fewest_groups(s)) : INT64_MAX;
}

/* Neighbouring groups that walk columns read the same cache lines, so they share a strip as far as
 * their block fits the cache. Groups that park need no cache, but long runs. */
static int64_t longest_strip(const rj_reduce_schedule *s, int64_t pieces) {
    enum { SHORTEST_RUN_BYTES = 4 << 10 };
    const int64_t room = rj_group_count(s) * s->blocks / pieces;
    if (rj_transposes(s))
        return rj_min(room, RJ_TRANSPOSED_OUTPUTS * s->panel.lanes[s->store_loop] / s->panel.kept);
    if (rj_revisits(s) && rj_cached_groups(s))
        return rj_min(room, rj_cached_groups(s));
    if (s->parks)
        return rj_max(room, SHORTEST_RUN_BYTES / rj_panel_bytes(s));
    if (s->blocks > 1 && !rj_walks_columns(s))
        return 1;
    if (rj_input_bytes(s->plan) <= s->tuning->cached_bytes)
        return room;
    return rj_min(room, s->tuning->box_bytes / (s->block_steps * rj_panel_bytes(s)));
}

static void cut_strips(rj_reduce_schedule *s, int64_t pieces) {
    const int64_t groups =
        s->strip_loop == RJ_NO_LOOP ? 1 : rj_panels_along(s->plan, &s->panel, s->strip_loop);
    const int64_t room = rj_clamp(longest_strip(s, pieces), rj_fewest_groups(s), fitting_groups(s));
    s->strip_groups = rj_ceil_div(groups, rj_ceil_div(groups, room));
    s->strips = rj_ceil_div(groups, s->strip_groups);
    s->units = rj_group_count(s) / groups * s->strips;
}

/* One thread merges all chunks, so their states stay a small part of the input. */
static void cut_chunks(rj_reduce_schedule *s, int64_t pieces) {
    enum { INPUT_PER_STATE = 64 };
    s->chunks = 1;
    if (pieces == 1 || s->units >= rj_min(pieces, RJ_ENOUGH_UNITS))
        return;
    const double state_bytes = (double)(s->units * s->strip_groups * group_state_bytes(s));
    const double affordable = fmax(rj_input_bytes(s->plan) / INPUT_PER_STATE / state_bytes, 2);
    const double wanted = fmin((double)rj_ceil_div(pieces, s->units), affordable);
    s->chunks = rj_floor_pow2(rj_min((int64_t)wanted, s->blocks));
}

/* A call cuts its own strips and chunks. */
static void bound_strips(rj_reduce_schedule *s) {
    s->strips = s->units = s->chunks = s->strip_groups = 1;
    if (s->strip_loop == RJ_NO_LOOP || s->stops_steps)
        return;
    const int lanes = s->panel.lanes[s->strip_loop];
    s->strip_groups =
        rj_min(rj_ceil_div(rj_most_extent(s, s->strip_loop), lanes), fitting_groups(s));
}

/* If the outputs are too few to make the pieces, shorter blocks make more chunks. */
static void shorten_blocks(rj_reduce_schedule *s, int64_t pieces) {
    const int64_t fewest_steps = s->parks ? 128 : 8;
    int64_t parts = rj_group_count(s);
    if (s->parks) {
        cut_strips(s, pieces);
        parts = s->units;
    }
    if (parts * s->blocks < pieces && s->block_steps > fewest_steps)
        rj_cut_blocks_to(
            s, rj_clamp(parts * rj_slice_steps(s) / pieces, fewest_steps, s->block_steps));
}

void rj_share_among_threads(rj_reduce_schedule *s) {
    if (s->variant) {
        bound_strips(s);
        return;
    }
    const int64_t pieces = wanted_pieces(s);
    if (!s->model)
        shorten_blocks(s, pieces);
    cut_strips(s, pieces);
    if (s->model)
        s->chunks = rj_min(s->blocks, RJ_MAX_CHUNKS); /* as jit/reduce/cuts.c has it */
    else
        cut_chunks(s, pieces);
}
