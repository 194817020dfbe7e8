#include "shape/nest.h"

#include "shape/arith.h"
#include "shape/blocks.h"
#include "shape/dtype.h"
#include "shape/lookahead.h"
#include "shape/search.h"
#include "shape/states.h"

#include <math.h>
#include <stdlib.h>

static double input_bytes(const rj_plan *plan) {
    double elements = plan->count > 0;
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
    if (input_bytes(plan) > RJ_CACHED_BYTES)
        room = rj_min(room, RJ_BOX_BYTES / (nest->block_steps * nest->chains.lanes *
                                            rj_dtypes[plan->recipe.dtype].bytes));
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

/* Unoptimised code is at worst a few times slower, so this costs a few percent. */
static bool is_seldom(const rj_plan *plan, const rj_nest *nest, const rj_work_sum *work,
                      int64_t times) {
    enum { CELL_CYCLES = 4, SHARE = 25 };
    const double cells = (double)rj_tile_count(plan, &nest->tile, false) * nest->cells.vectors;
    return cells * (double)times * (rj_work_at(work, 1, RJ_MAX_VECTOR_BYTES) + CELL_CYCLES) *
               SHARE <
           nest->cycles;
}

/* What the numerics need of this nest */

/* Rounding errors grow with a lane's steps, so a short block can afford more; and so can bf16. */
static double max_cancellation(const rj_nest *nest) {
    enum { OTHER_ROUNDINGS = 12, BF16_ULPS = 8 };
    const rj_precision *precision = nest->method.precision;
    const rj_recipe *recipe = nest->method.recipe;
    if (precision->real_bits == 64)
        return precision->max_cancellation;
    bool is_coarse = true;
    for (int i = 0; i < recipe->output_count; i++)
        is_coarse &= recipe->out_dtypes[i] != RJ_F16;
    return precision->max_cancellation * (is_coarse ? BF16_ULPS : 1) *
           (double)(precision->max_steps + OTHER_ROUNDINGS) /
           (double)(nest->block_steps + OTHER_ROUNDINGS);
}

static void plan_looks(const rj_plan *plan, rj_nest *nest) {
    enum { WORTH_MORE_CODE = 5000 };
    const rj_method *method = &nest->method;
    /* A shift that is one of n values leaves squares of at most n + 1 times their spread. */
    const double count = (double)(nest->block_steps * nest->tile.reduced);
    const bool has_moments = rj_keeps(method, RJ_TALLY_MOMENTS);
    nest->hurries = rj_may_hurry(method, plan->count) && nest->cycles > WORTH_MORE_CODE;
    nest->max_cancellation = max_cancellation(nest);
    nest->recentres =
        has_moments && (nest->hurries || method->skips || count + 1 > nest->max_cancellation);
    nest->looks = count == 0 ? 1 : 1 + method->scales + 2 * nest->recentres;
    const bool merges_later = plan->recipe.role == RJ_ROLE_BATCH;
    nest->compensates = merges_later || nest->blocks > method->precision->max_plain_merges;
    nest->state_bits = nest->blocks == 1 && !merges_later ? method->precision->real_bits : 64;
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
    nest->position_bits = (int)rj_max(bits, 8 * rj_dtypes[plan->recipe.dtype].bytes);
}

void rj_nest_make(const rj_plan *plan, const rj_tuning *tuning, rj_nest *nest) {
    *nest = (rj_nest){0};
    rj_method_make(plan, &nest->method);
    nest->effort = rj_effort_of(&nest->method);
    rj_search_tile(plan, tuning, nest);
    const double memory_cycles = input_bytes(plan) / RJ_BYTES_PER_CYCLE;
    const bool is_light = nest->cycles < 1.3 * memory_cycles;
    nest->cycles = fmax(nest->cycles, memory_cycles);
    share(plan, nest);
    if (input_bytes(plan) > RJ_CACHED_BYTES && nest->method.tallies)
        nest->lookahead = rj_plan_lookahead(plan, nest, is_light);
    nest->merges_seldom = is_seldom(plan, nest, &nest->effort.merge, nest->blocks);
    nest->finishes_seldom = is_seldom(plan, nest, &nest->effort.finish, 1);
    plan_looks(plan, nest);
    plan_positions(plan, nest);
}

void rj_nest_make_elementwise(const rj_plan *plan, const rj_tuning *tuning, rj_nest *nest) {
    const int64_t lanes = rj_min(tuning->vector_bytes / (int)sizeof(double), RJ_STATE_LANES);
    const int width = (int)rj_floor_pow2(rj_min(plan->outputs, lanes));
    *nest = (rj_nest){.cells = rj_spread_over(width, width), .compensates = true, .state_bits = 64};
    rj_method_make(plan, &nest->method);
}
