/* Sizes a normalisation's strips for the cache, and its terms for the stack. */
#include "shape/schedule/reduce/revisit.h"

#include "shape/base/arith.h"
#include "shape/base/dtype.h"
#include "shape/schedule/reduce/measure.h"

enum {
    /* Rows are read and written by turns. Short turns keep them in L1, and memory busy both ways.
     */
    ROW_STRIP_BYTES = 8 << 10,
    /* Columns are read from memory in runs of the strip's width, which should be no shorter. */
    SHORTEST_RUN_BYTES = 256,
    /* The rest of a strip's stack is for the factors. */
    TERM_BYTES = 32 << 10
};

static int element_bytes(const rj_reduce_schedule *s) {
    return rj_dtypes[s->plan->recipe.dtype].bytes;
}

/* In a variant, of a typical slice. */
static double slice_elements(const rj_reduce_schedule *s) {
    return rj_elements_read(s->plan) / (double)s->plan->outputs;
}

static bool has_rows(const rj_reduce_schedule *s) {
    return s->plan->loop_count == 0 || rj_is_reduced(&s->plan->loops[0]);
}

/* A strip may need two groups, so the stack must hold twice what a reduction asks for. */
bool rj_suits_revisit(const rj_reduce_schedule *s, const rj_panel *panel) {
    return 12 * panel->kept * s->tally_cost.state_bytes <= RJ_STRIP_BYTES &&
           (!has_rows(s) ||
            panel->kept * slice_elements(s) * element_bytes(s) <= 2 * ROW_STRIP_BYTES);
}

int64_t rj_fewest_groups(const rj_reduce_schedule *s) {
    const int loop = s->strip_loop;
    if (!rj_revisits(s) || loop == RJ_NO_LOOP || s->panel.lanes[loop] == 1)
        return 1;
    return s->variant || rj_tail_lanes(s->plan, &s->panel, loop) ? 2 : 1;
}

int64_t rj_cached_elements(const rj_reduce_schedule *s) {
    return (has_rows(s) ? ROW_STRIP_BYTES : 2 * s->tuning->box_bytes) / element_bytes(s);
}

int64_t rj_groups_worth_caching(const rj_reduce_schedule *s) {
    return has_rows(s) ? 0 : rj_ceil_div(SHORTEST_RUN_BYTES, s->panel.kept * element_bytes(s));
}

int64_t rj_cached_groups(const rj_reduce_schedule *s) {
    const int64_t groups = rj_cached_elements(s) / s->panel.kept / rj_max(s->plan->count, 1);
    return groups < rj_groups_worth_caching(s) ? 0 : rj_max(groups, 1);
}

/* Long rows of terms begin at cache lines. */
int64_t rj_term_extent(const rj_reduce_schedule *s, int loop) {
    const int64_t line = RJ_LINE_BYTES / s->revisit.term_bytes;
    if (!rj_is_reduced(&s->plan->loops[loop]))
        return s->panel.lanes[loop] * (loop == s->strip_loop ? s->strip_groups : 1);
    const int64_t extent = rj_most_extent(s, loop);
    return loop == 0 && extent > 4 * line ? rj_ceil_div(extent, line) * line : extent;
}

static int64_t group_term_bytes(const rj_reduce_schedule *s) {
    int64_t bytes = (int64_t)s->panel.kept * s->revisit.term_bytes;
    for (int i = 0; i < s->plan->loop_count; i++)
        bytes *= rj_is_reduced(&s->plan->loops[i]) ? rj_term_extent(s, i) : 1;
    return bytes;
}

/* The terms lie in the order of the input, so a step stores as many at once as it has neighbours.
 */
static bool stores_terms_in_runs(const rj_reduce_schedule *s) {
    enum { RUN_BYTES = 32 };
    int run = 1;
    for (int i = 0; i < s->plan->loop_count; i++) {
        run *= s->panel.lanes[i];
        if (s->panel.lanes[i] < s->plan->loops[i].extent)
            break;
    }
    return run * s->revisit.term_bytes >= RUN_BYTES;
}

/* Each block has its own shift, so only a slice of one block has its final terms at once. */
bool rj_keeps_terms(const rj_reduce_schedule *s) {
    return s->revisit.term_bytes > 0 && s->blocks == 1 && s->plan->count > 0 &&
           stores_terms_in_runs(s) && rj_fewest_groups(s) * group_term_bytes(s) <= TERM_BYTES;
}

int64_t rj_held_bytes(const rj_reduce_schedule *s) {
    return (int64_t)s->panel.kept * s->revisit.factor_bytes +
           (rj_keeps_terms(s) ? group_term_bytes(s) : 0);
}

/* A group's fold and finish are one long chain, of which the next group can hide little. A preview
 * has a second one. */
double rj_revisit_ops(const rj_reduce_schedule *s) {
    enum { CHAIN_CYCLES = 70 };
    if (!rj_revisits(s))
        return 0;
    const int chains = s->numerics.tallies & RJ_EXP_TALLIES ? 2 : 1;
    const double waits =
        has_rows(s) ? (double)rj_group_count(s) * chains * CHAIN_CYCLES * s->tuning->ops_per_cycle
                    : 0;
    return waits + rj_elements_read(s->plan) *
                       (s->revisit.ops + (rj_keeps_terms(s) ? 0 : s->revisit.term_ops));
}
