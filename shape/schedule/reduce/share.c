/* How many groups make a strip, and how many chunks a unit. */
#include "shape/schedule/reduce/share.h"

#include "shape/base/arith.h"
#include "shape/schedule/reduce/blocks.h"
#include "shape/schedule/reduce/measure.h"

#include <math.h>

/* Several pieces for each thread that the work is worth, so that their shares come out even. */
static int64_t wanted_pieces(const rj_reduce_schedule *s) {
    enum { PIECES_PER_THREAD = 8 };
    const int64_t threads = (int64_t)fmin(s->cycles / RJ_CYCLES_PER_THREAD, RJ_MAX_CHUNKS);
    return threads < 2 ? 1 : rj_min(rj_floor_pow2(threads) * PIECES_PER_THREAD, RJ_MAX_CHUNKS);
}

static int64_t group_state_bytes(const rj_reduce_schedule *s) {
    const rj_packing cells = s->cells;
    return rj_max((int64_t)cells.vectors * cells.width * s->tally_cost.state_bytes, 1);
}

/* `room` is the most groups in a strip. Neighbouring groups that walk columns read the same cache
 * lines, so they share a strip as far as their states fit the stack and their block the cache. */
static void cut_strips(rj_reduce_schedule *s, int64_t pieces) {
    const int64_t all_groups = rj_group_count(s);
    const int64_t groups =
        s->strip_loop == RJ_NO_LOOP ? 1 : rj_panels_along(s->plan, &s->panel, s->strip_loop);
    int64_t room = all_groups * s->blocks / pieces;
    if (s->blocks > 1)
        room = rj_walks_columns(s) ? rj_min(room, RJ_STRIP_BYTES / group_state_bytes(s)) : 1;
    if (rj_input_bytes(s->plan) > RJ_CACHED_BYTES)
        room = rj_min(room, RJ_BOX_BYTES / (s->block_steps * rj_panel_bytes(s)));
    s->strip_groups = rj_ceil_div(groups, rj_ceil_div(groups, rj_max(room, 1)));
    s->strips = rj_ceil_div(groups, s->strip_groups);
    s->units = all_groups / groups * s->strips;
}

/* One thread merges all chunks, so their states stay a small part of the input. */
static void cut_chunks(rj_reduce_schedule *s, int64_t pieces) {
    enum { ENOUGH_UNITS = 16, INPUT_PER_STATE = 64 };
    s->chunks = 1;
    if (pieces == 1 || s->units >= rj_min(pieces, ENOUGH_UNITS))
        return;
    const double state_bytes = (double)(s->units * s->strip_groups * group_state_bytes(s));
    const double affordable = fmax(rj_input_bytes(s->plan) / INPUT_PER_STATE / state_bytes, 2);
    const double wanted = fmin((double)rj_ceil_div(pieces, s->units), affordable);
    s->chunks = rj_floor_pow2(rj_min((int64_t)wanted, s->blocks));
}

/* A call cuts its own strips and chunks. A strip's states must fit the stack, if it keeps any, and
 * so must the accumulators of its laps. */
static void bound_strips(rj_reduce_schedule *s) {
    enum { ACCUMULATOR_BYTES = 16 }; /* of any one tally, for one output */
    rj_state_layout layout;
    rj_lay_out_states(&s->numerics, true, 1, &layout);
    const int64_t output_bytes =
        rj_max(layout.output_bytes,
               ACCUMULATOR_BYTES * rj_max(__builtin_popcount(s->numerics.tallies), 1));
    const int64_t fitting = RJ_STRIP_BYTES / (output_bytes * s->cells.vectors * s->cells.width);
    s->strips = s->units = s->chunks = s->strip_groups = 1;
    if (s->strip_loop == RJ_NO_LOOP || s->stops_early)
        return;
    s->strip_groups = rj_ceil_div(rj_most_extent(s, s->strip_loop), s->panel.lanes[s->strip_loop]);
    if (s->blocks > 1 || s->takes_laps)
        s->strip_groups = rj_clamp(fitting, 1, s->strip_groups);
}

void rj_share_among_threads(rj_reduce_schedule *s) {
    enum { FEWEST_STEPS = 8 };
    if (s->variant) {
        bound_strips(s);
        return;
    }
    const int64_t pieces = wanted_pieces(s);
    const int64_t groups = rj_group_count(s);
    if (groups * s->blocks < pieces && s->block_steps > FEWEST_STEPS) {
        const int64_t steps = groups * rj_slice_steps(s) / pieces;
        rj_cut_blocks_to(s, rj_clamp(steps, FEWEST_STEPS, s->block_steps));
    }
    cut_strips(s, pieces);
    cut_chunks(s, pieces);
}
