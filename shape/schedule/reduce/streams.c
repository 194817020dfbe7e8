/* Which kernels read in streams, and which of those take laps. */
#include "shape/schedule/reduce/streams.h"

#include "shape/schedule/reduce/measure.h"

/* Streams change the order of the additions, so they must not depend on the kept extents. A tally
 * that previews its block needs all of it in L1. */
static bool has_streams(const rj_reduce_schedule *s, int rows) {
    enum { FEWEST_ROWS = 12 };
    return s->variant && rows != RJ_NO_LOOP && !rj_is_reduced(&s->plan->loops[0]) &&
           !rj_narrow_row_bytes(s->plan) && s->panel.reduced == 1 &&
           s->block_steps >= FEWEST_ROWS && rj_least_extent(s, rows) >= FEWEST_ROWS &&
           s->numerics.tallies && !rj_keeps(&s->numerics, RJ_TALLY_EXP_SUM) &&
           (rows == s->block_loop || rj_stepping_loop(s, rows + 1) == RJ_NO_LOOP);
}

void rj_choose_streams(rj_reduce_schedule *s) {
    enum { FEWEST_GROUPS = 2 };
    const int rows = rj_stepping_loop(s, 0);
    s->streams = has_streams(s, rows) ? RJ_STREAMS : 1;
    s->takes_laps = s->streams > 1 && s->strip_loop < rows && !s->panel.rows.repeats &&
                    rj_panels_along(s->plan, &s->panel, s->strip_loop) >= FEWEST_GROUPS;
}
