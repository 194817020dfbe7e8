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

static bool masks_whole_panels(const rj_reduce_schedule *s) {
    bool is_whole = s->numerics.masks && s->plan->recipe.is_masked;
    for (int i = 0; i < s->plan->loop_count; i++)
        RJ_EACH_MASK(mask, &s->plan->recipe)
            is_whole &= s->plan->loops[i].sides[mask] == 0 ||
                        (s->panel.lanes[i] == 1 && i != s->strip_loop);
    return is_whole;
}

/* A lap takes the same branches in each group of its strip, so in a long row few are mispredicted.
 */
void rj_choose_skipping(rj_reduce_schedule *s) {
    enum { LONG_ROW_BYTES = 512 };
    s->skips_masked_rows =
        s->parks && masks_whole_panels(s) &&
        s->plan->loops[0].extent * rj_dtypes[s->plan->recipe.dtype].bytes >= LONG_ROW_BYTES;
}
