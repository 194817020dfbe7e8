#include "shape/share.h"

#include "shape/arith.h"
#include "shape/blocks.h"
#include "shape/search.h"

#include <math.h>

/* Several pieces for each thread that the work is worth, so that their shares come out even. */
static int64_t wanted_pieces(const rj_nest *nest) {
    enum { PIECES_PER_THREAD = 8 };
    const int64_t threads = (int64_t)fmin(nest->cycles / RJ_CYCLES_PER_THREAD, RJ_MAX_CHUNKS);
    return threads < 2 ? 1 : rj_min(rj_floor_pow2(threads) * PIECES_PER_THREAD, RJ_MAX_CHUNKS);
}

static int64_t group_state_bytes(const rj_nest *nest) {
    const rj_spread cells = nest->cells;
    return rj_max((int64_t)cells.vectors * cells.width * nest->effort.state_bytes, 1);
}

static void cut_strips(const rj_plan *plan, int64_t pieces, rj_nest *nest) {
    const int64_t all_groups = rj_tile_count(plan, &nest->tile, false);
    const int64_t groups =
        nest->strip_loop == RJ_NO_LOOP ? 1 : rj_tiles_along(plan, &nest->tile, nest->strip_loop);
    int64_t room = all_groups * nest->blocks / pieces;
    if (nest->blocks > 1)
        room = rj_walks_columns(plan, nest) ? rj_min(room, RJ_STRIP_BYTES / group_state_bytes(nest))
                                            : 1;
    if (rj_input_bytes(plan) > RJ_CACHED_BYTES)
        room = rj_min(room, RJ_BOX_BYTES / (nest->block_steps * rj_tile_bytes(plan, nest)));
    nest->strip_groups = rj_ceil_div(groups, rj_ceil_div(groups, rj_max(room, 1)));
    nest->strips = rj_ceil_div(groups, nest->strip_groups);
    nest->units = all_groups / groups * nest->strips;
}

/* One thread merges all chunks, so their states stay a small part of the input. */
static void cut_chunks(const rj_plan *plan, int64_t pieces, rj_nest *nest) {
    enum { ENOUGH_UNITS = 16, INPUT_PER_STATE = 64 };
    nest->chunks = 1;
    if (pieces == 1 || nest->units >= rj_min(pieces, ENOUGH_UNITS))
        return;
    const double state_bytes = (double)(nest->units * nest->strip_groups * group_state_bytes(nest));
    const double affordable = fmax(rj_input_bytes(plan) / INPUT_PER_STATE / state_bytes, 2);
    const double wanted = fmin((double)rj_ceil_div(pieces, nest->units), affordable);
    nest->chunks = rj_floor_pow2(rj_min((int64_t)wanted, nest->blocks));
}

void rj_nest_share(const rj_plan *plan, rj_nest *nest) {
    enum { FEWEST_STEPS = 8 };
    const int64_t pieces = wanted_pieces(nest);
    const int64_t groups = rj_tile_count(plan, &nest->tile, false);
    if (groups * nest->blocks < pieces && nest->block_steps > FEWEST_STEPS) {
        const int64_t steps = groups * rj_tile_count(plan, &nest->tile, true) / pieces;
        rj_nest_cut_blocks(plan, rj_clamp(steps, FEWEST_STEPS, nest->block_steps), nest);
    }
    cut_strips(plan, pieces, nest);
    cut_chunks(plan, pieces, nest);
}
