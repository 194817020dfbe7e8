#include "shape/schedule/reduce/search.h"

#include "shape/base/arith.h"
#include "shape/base/dtype.h"
#include "shape/schedule/reduce/blocks.h"
#include "shape/schedule/reduce/cost.h"

#include <math.h>

/* Compile time has its price: code longer by 1% of this must be 1% faster. */
static const double code_worth = 1500;

/* Grows the box of one kind of loop to its next size: the innermost loops whole, and a power of
 * two along the one after them. */
static bool grow(const rj_plan *plan, bool reduced, int max_lanes, rj_panel *panel) {
    int *product = reduced ? &panel->reduced : &panel->kept;
    for (int i = 0; i < plan->loop_count; i++) {
        if (rj_is_reduced(&plan->loops[i]) != reduced || panel->lanes[i] == plan->loops[i].extent)
            continue;
        const int lanes = (int)rj_min(2 * panel->lanes[i], plan->loops[i].extent);
        *product = *product / panel->lanes[i] * lanes;
        panel->lanes[i] = lanes;
        return panel->kept * panel->reduced <= max_lanes;
    }
    return false;
}

void rj_search_panel(const rj_plan *plan, const rj_tuning *tuning, rj_reduce_schedule *schedule) {
    const int element_bytes = rj_dtypes[plan->recipe.dtype].bytes;
    const int max_lanes =
        (int)rj_min(RJ_MAX_LANES, rj_min(RJ_MAX_CHAINS * tuning->vector_bytes / element_bytes,
                                         RJ_MAX_PANEL_REGISTERS * tuning->vector_bytes /
                                             schedule->tally_cost.widest_bytes));
    rj_panel kept = {.kept = 1, .reduced = 1};
    for (int i = 0; i < RJ_MAX_LOOPS; i++)
        kept.lanes[i] = 1;

    /* Arithmetic partly hides behind memory, so saving some is worth less than it seems. */
    const double waiting = 0.5 * (double)plan->outputs * (double)plan->count * element_bytes /
                           RJ_BYTES_PER_CYCLE * tuning->ops_per_cycle;
    rj_panel best = kept;
    double least = INFINITY;
    do {
        rj_panel panel = kept;
        do {
            rj_take_panel(plan, tuning, &panel, schedule);
            const rj_cost cost = rj_cost_of(plan, tuning, schedule);
            const double score = (cost.time + waiting) * exp(cost.code / code_worth);
            schedule->panels_tried++;
            if (score < least) {
                least = score;
                best = panel;
                schedule->cycles = cost.time / tuning->ops_per_cycle;
            }
        } while (grow(plan, true, max_lanes, &panel));
    } while (!schedule->stops_early && grow(plan, false, max_lanes, &kept) &&
             2 * kept.kept * schedule->tally_cost.state_bytes <= RJ_STRIP_BYTES);
    rj_take_panel(plan, tuning, &best, schedule);
}
