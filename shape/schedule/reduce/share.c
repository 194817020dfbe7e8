#include "shape/schedule/reduce/share.h"

#include "shape/base/arith.h"
#include "shape/schedule/reduce/blocks.h"
#include "shape/schedule/reduce/search.h"

#include <math.h>

/* Several pieces for each thread that the work is worth, so that their shares come out even. */
static int64_t wanted_pieces(const rj_reduce_schedule *schedule) {
    enum { PIECES_PER_THREAD = 8 };
    const int64_t threads = (int64_t)fmin(schedule->cycles / RJ_CYCLES_PER_THREAD, RJ_MAX_CHUNKS);
    return threads < 2 ? 1 : rj_min(rj_floor_pow2(threads) * PIECES_PER_THREAD, RJ_MAX_CHUNKS);
}

static int64_t group_state_bytes(const rj_reduce_schedule *schedule) {
    const rj_packing cells = schedule->cells;
    return rj_max((int64_t)cells.vectors * cells.width * schedule->tally_cost.state_bytes, 1);
}

static void cut_strips(const rj_plan *plan, int64_t pieces, rj_reduce_schedule *schedule) {
    const int64_t all_groups = rj_panel_count(plan, &schedule->panel, false);
    const int64_t groups = schedule->strip_loop == RJ_NO_LOOP
                               ? 1
                               : rj_panels_along(plan, &schedule->panel, schedule->strip_loop);
    int64_t room = all_groups * schedule->blocks / pieces;
    if (schedule->blocks > 1)
        room = rj_walks_columns(plan, schedule)
                   ? rj_min(room, RJ_STRIP_BYTES / group_state_bytes(schedule))
                   : 1;
    if (rj_input_bytes(plan) > RJ_CACHED_BYTES)
        room =
            rj_min(room, RJ_BOX_BYTES / (schedule->block_steps * rj_panel_bytes(plan, schedule)));
    schedule->strip_groups = rj_ceil_div(groups, rj_ceil_div(groups, rj_max(room, 1)));
    schedule->strips = rj_ceil_div(groups, schedule->strip_groups);
    schedule->units = all_groups / groups * schedule->strips;
}

/* One thread merges all chunks, so their states stay a small part of the input. */
static void cut_chunks(const rj_plan *plan, int64_t pieces, rj_reduce_schedule *schedule) {
    enum { ENOUGH_UNITS = 16, INPUT_PER_STATE = 64 };
    schedule->chunks = 1;
    if (pieces == 1 || schedule->units >= rj_min(pieces, ENOUGH_UNITS))
        return;
    const double state_bytes =
        (double)(schedule->units * schedule->strip_groups * group_state_bytes(schedule));
    const double affordable = fmax(rj_input_bytes(plan) / INPUT_PER_STATE / state_bytes, 2);
    const double wanted = fmin((double)rj_ceil_div(pieces, schedule->units), affordable);
    schedule->chunks = rj_floor_pow2(rj_min((int64_t)wanted, schedule->blocks));
}

void rj_share_among_threads(const rj_plan *plan, rj_reduce_schedule *schedule) {
    enum { FEWEST_STEPS = 8 };
    const int64_t pieces = wanted_pieces(schedule);
    const int64_t groups = rj_panel_count(plan, &schedule->panel, false);
    if (groups * schedule->blocks < pieces && schedule->block_steps > FEWEST_STEPS) {
        const int64_t steps = groups * rj_panel_count(plan, &schedule->panel, true) / pieces;
        rj_cut_blocks(plan, rj_clamp(steps, FEWEST_STEPS, schedule->block_steps), schedule);
    }
    cut_strips(plan, pieces, schedule);
    cut_chunks(plan, pieces, schedule);
}
