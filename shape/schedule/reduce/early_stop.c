/* Stopping costs a test in each step, so it is only for a lone any or all over long rows. */
#include "shape/schedule/reduce/early_stop.h"

#include "shape/base/dtype.h"

void rj_choose_early_stop(rj_reduce_schedule *s) {
    enum { LONG_ROW_BYTES = 1024 };
    const rj_tally_set tallies = s->numerics.tallies;
    const rj_loop *row = &s->plan->loops[0];
    s->stops_early =
        (tallies == 1U << RJ_TALLY_ANY || tallies == 1U << RJ_TALLY_ALL) && s->plan->count > 0 &&
        s->plan->loop_count > 0 && rj_is_reduced(row) &&
        rj_least_extent(s, 0) * rj_dtypes[s->plan->recipe.dtype].bytes >= LONG_ROW_BYTES;
}

/* A strip's groups go through the blocks together, so only a lone group can leave them. */
void rj_choose_chunk_stop(rj_reduce_schedule *s) {
    s->stops_chunk = s->stops_early && s->strip_groups == 1;
}
