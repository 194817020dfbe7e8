#include "shape/nest.h"

#include "shape/arith.h"
#include "shape/blocks.h"
#include "shape/dtype.h"
#include "shape/search.h"

#include <math.h>
#include <stdlib.h>

static double input_bytes(const rj_plan *plan) {
    double elements = 1;
    for (int i = 0; i < plan->loop_count; i++)
        elements *= plan->loops[i].in ? (double)plan->loops[i].extent : 1;
    return elements * rj_dtypes[plan->recipe.dtype].bytes;
}

/* Sharing among threads */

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
    const double affordable = fmax(input_bytes(plan) / INPUT_PER_STATE / state_bytes, 2);
    const double wanted = fmin((double)rj_ceil_div(pieces, nest->units), affordable);
    nest->chunks = rj_floor_pow2(rj_min((int64_t)wanted, nest->blocks));
}

static void share(const rj_plan *plan, rj_nest *nest) {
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

/* Prefetching */

static int64_t advance_bytes(const rj_plan *plan, const rj_nest *nest, int loop) {
    return plan->loops[loop].in * nest->tile.lanes[loop] * rj_dtypes[plan->recipe.dtype].bytes;
}

static void aim_prefetch(const rj_plan *plan, rj_nest *nest) {
    if (input_bytes(plan) <= RJ_CACHED_BYTES)
        return;
    const int64_t tile_bytes = (int64_t)nest->chains.lanes * rj_dtypes[plan->recipe.dtype].bytes;
    const int stepping = rj_stepping_loop(plan, &nest->tile, 0);
    const bool by_groups =
        nest->strip_loop != RJ_NO_LOOP &&
        (rj_walks_columns(plan, nest) || nest->block_steps * tile_bytes <= 4 * RJ_PREFETCH_BYTES);
    if (!by_groups) {
        if (stepping != RJ_NO_LOOP)
            nest->prefetch_bytes =
                rj_ceil_div(RJ_PREFETCH_BYTES, tile_bytes) * advance_bytes(plan, nest, stepping);
        return;
    }
    const int64_t advance = advance_bytes(plan, nest, nest->strip_loop);
    const int64_t ahead = rj_ceil_div(RJ_PREFETCH_BYTES, nest->block_steps * tile_bytes);
    nest->prefetch_bytes = ahead * advance;
    if (nest->block_loop != RJ_NO_LOOP && ahead <= nest->strip_groups) {
        nest->prefetch_groups = ahead;
        nest->prefetch_wrap = nest->slab_steps * advance_bytes(plan, nest, nest->block_loop) +
                              (ahead - nest->strip_groups) * advance;
    }
}

/* What the numerics need of this nest */

static void plan_looks(rj_nest *nest) {
    const rj_method *method = &nest->method;
    /* A shift that is one of n values leaves squares of at most n + 1 times their spread. */
    const double count = (double)(nest->block_steps * nest->tile.reduced);
    nest->recentres = rj_keeps(method, RJ_TALLY_MOMENTS) &&
                      (method->skips || count + 1 > method->precision->max_cancellation);
    nest->looks = count == 0 ? 1 : 1 + method->scales + 2 * nest->recentres;
    nest->compensates = nest->blocks > method->precision->max_plain_merges;
    nest->state_bits = nest->blocks == 1 ? method->precision->real_bits : 64;
}

static void plan_positions(const rj_plan *plan, rj_nest *nest) {
    int64_t span = 0;
    int64_t inner = 0;
    bool mixed = false;
    for (int i = 0; i < plan->loop_count; i++) {
        const rj_loop *loop = &plan->loops[i];
        int64_t extent = loop->extent;
        if (i >= nest->block_loop)
            extent = i == nest->block_loop ? (nest->slab_steps + 1) * nest->tile.lanes[i] - 1
                                           : nest->tile.lanes[i];
        span += (rj_min(extent, loop->extent) - 1) * llabs(loop->index);
        if (loop->index == 0 || extent <= nest->tile.lanes[i])
            continue;
        mixed |=
            inner != 0 && ((inner < 0) != (loop->index < 0) || llabs(loop->index) < llabs(inner));
        inner = loop->index;
    }
    nest->order = mixed                                    ? RJ_ORDER_MIXED
                  : (inner < 0) == plan->recipe.last_index ? RJ_ORDER_RISING
                                                           : RJ_ORDER_FALLING;
    const int bits = span <= INT16_MAX ? 16 : span <= INT32_MAX ? 32 : 64;
    nest->position_bits = (int)rj_max(bits, rj_number_bits(&plan->recipe));
}

void rj_nest_make(const rj_plan *plan, const rj_tuning *tuning, rj_nest *nest) {
    *nest = (rj_nest){0};
    rj_method_make(&plan->recipe, plan->count, &nest->method);
    nest->effort = rj_effort_of(&nest->method);
    rj_search_tile(plan, tuning, nest);
    nest->cycles = fmax(nest->cycles, input_bytes(plan) / RJ_BYTES_PER_CYCLE);
    share(plan, nest);
    aim_prefetch(plan, nest);
    plan_looks(nest);
    plan_positions(plan, nest);
}
