/* The decisions of scheduling, in order. Each fills in its own part of the schedule, and may read
 * the parts before it. */
#include "shape/schedule/reduce/scheduler.h"

#include "shape/base/arith.h"
#include "shape/base/dtype.h"
#include "shape/schedule/reduce/arithmetic.h"
#include "shape/schedule/reduce/compile_time.h"
#include "shape/schedule/reduce/early_stop.h"
#include "shape/schedule/reduce/loads.h"
#include "shape/schedule/reduce/looks.h"
#include "shape/schedule/reduce/positions.h"
#include "shape/schedule/reduce/prefetch.h"
#include "shape/schedule/reduce/search.h"
#include "shape/schedule/reduce/share.h"
#include "shape/schedule/reduce/states.h"
#include "shape/schedule/reduce/transpose.h"

/* Takes a schedule with its numerics. */
static void decide(rj_reduce_schedule *s) {
    s->tally_cost = rj_tally_cost_of(&s->numerics, s->tuning);
    rj_choose_early_stop(s);
    rj_choose_store_loop(s);
    rj_search_panel(s);
    rj_share_among_threads(s);
    rj_choose_prefetch(s);
    rj_choose_looks(s);
    rj_choose_states(s);
    rj_choose_positions(s);
    rj_choose_loads(s);
    rj_choose_skipping(s);
    rj_choose_arithmetic(s);
    rj_save_compile_time(s);
}

void rj_schedule_reduction(const rj_plan *plan, const rj_variant *variant, rj_revisit revisit,
                           const rj_tuning *tuning, rj_reduce_schedule *s) {
    *s = (rj_reduce_schedule){
        .plan = plan, .variant = variant, .tuning = tuning, .revisit = revisit};
    rj_numerics_make(plan, &s->numerics);
    decide(s);
}

/* Integers add up exactly in any order, so then the model's numerics are enough. */
void rj_schedule_reduction_like(const rj_reduce_schedule *model, const rj_plan *plan,
                                rj_revisit revisit, const rj_tuning *tuning,
                                rj_reduce_schedule *s) {
    enum { ROUNDING_TALLIES = RJ_REAL_TALLIES | RJ_EXP_TALLIES | 1 << RJ_TALLY_PRODUCT };
    const bool rounds =
        rj_dtypes[plan->recipe.dtype].is_float || model->numerics.tallies & ROUNDING_TALLIES;
    *s = (rj_reduce_schedule){.plan = plan,
                              .model = rounds ? model : NULL,
                              .tuning = tuning,
                              .revisit = revisit,
                              .numerics = model->numerics};
    s->numerics.recipe = &plan->recipe;
    decide(s);
    s->model = NULL;
}

void rj_schedule_elementwise(const rj_plan *plan, const rj_variant *variant,
                             const rj_tuning *tuning, rj_reduce_schedule *s) {
    *s = (rj_reduce_schedule){.plan = plan, .variant = variant, .tuning = tuning};
    rj_numerics_make(plan, &s->numerics);

    const int64_t lanes = rj_min(tuning->vector_bytes / (int)sizeof(double), RJ_STATE_LANES);
    /* States are padded to whole vectors, and results are not. */
    const int64_t fewest = !variant                             ? plan->outputs
                           : plan->recipe.role == RJ_ROLE_MERGE ? lanes
                                                                : variant->least[0];
    const int width = (int)rj_floor_pow2(rj_min(fewest, lanes));
    s->cells = rj_pack_lanes(width, width);

    rj_choose_states(s);
    rj_choose_arithmetic(s);
}
