/* Which kernels are searches, and how often they test their results. */
#include "shape/schedule/reduce/early_stop.h"

#include "shape/base/dtype.h"

static bool is_search(const rj_reduce_schedule *s) {
    const rj_tally_set tallies = s->numerics.tallies;
    const bool is_of_bool = s->plan->recipe.dtype == RJ_BOOL;
    return tallies == 1U << RJ_TALLY_ANY || tallies == 1U << RJ_TALLY_ALL ||
           (is_of_bool && (tallies == 1U << RJ_TALLY_ARGMIN || tallies == 1U << RJ_TALLY_ARGMAX));
}

/* A test after each block costs nothing. One in each step is only for long rows. */
void rj_choose_early_stop(rj_reduce_schedule *s) {
    enum { LONG_ROW_BYTES = 1024 };
    s->searches = is_search(s) && s->plan->count > 0 && s->plan->loop_count > 0;
    s->stops_steps =
        s->searches && rj_is_reduced(&s->plan->loops[0]) &&
        rj_least_extent(s, 0) * rj_dtypes[s->plan->recipe.dtype].bytes >= LONG_ROW_BYTES;
}
