#include "shape/search.h"

#include "shape/arith.h"
#include "shape/blocks.h"
#include "shape/cost.h"
#include "shape/dtype.h"

#include <math.h>

/* Compile time has its price: code longer by 1% of this must be 1% faster. */
static const double code_worth = 1500;

/* Grows the box of one kind of loop to its next size: the innermost loops whole, and a power of
 * two along the one after them. */
static bool grow(const rj_plan *plan, bool reduced, int max_lanes, rj_tile *tile) {
    int *product = reduced ? &tile->reduced : &tile->kept;
    for (int i = 0; i < plan->loop_count; i++) {
        if (rj_is_reduced(&plan->loops[i]) != reduced || tile->lanes[i] == plan->loops[i].extent)
            continue;
        const int lanes = (int)rj_min(2 * tile->lanes[i], plan->loops[i].extent);
        *product = *product / tile->lanes[i] * lanes;
        tile->lanes[i] = lanes;
        return tile->kept * tile->reduced <= max_lanes;
    }
    return false;
}

void rj_search_tile(const rj_plan *plan, const rj_tuning *tuning, rj_nest *nest) {
    const int element_bytes = rj_dtypes[plan->recipe.dtype].bytes;
    const int max_lanes =
        (int)rj_min(RJ_MAX_LANES, rj_min(RJ_MAX_CHAINS * tuning->vector_bytes / element_bytes,
                                         RJ_MAX_TILE_REGISTERS * tuning->vector_bytes /
                                             nest->effort.widest_bytes));
    rj_tile kept = {.kept = 1, .reduced = 1};
    for (int i = 0; i < RJ_MAX_LOOPS; i++)
        kept.lanes[i] = 1;

    /* Arithmetic partly hides behind memory, so saving some is worth less than it seems. */
    const double waiting = 0.5 * (double)plan->outputs * (double)plan->count * element_bytes /
                           RJ_BYTES_PER_CYCLE * tuning->ops_per_cycle;
    rj_tile best = kept;
    double least = INFINITY;
    do {
        rj_tile tile = kept;
        do {
            rj_nest_take_tile(plan, tuning, &tile, nest);
            const rj_cost cost = rj_cost_of(plan, tuning, nest);
            const double score = (cost.time + waiting) * exp(cost.code / code_worth);
            nest->tiles_tried++;
            if (score < least) {
                least = score;
                best = tile;
                nest->cycles = cost.time / tuning->ops_per_cycle;
            }
        } while (grow(plan, true, max_lanes, &tile));
    } while (!nest->stops_early && grow(plan, false, max_lanes, &kept) &&
             2 * kept.kept * nest->effort.state_bytes <= RJ_STRIP_BYTES);
    rj_nest_take_tile(plan, tuning, &best, nest);
}
