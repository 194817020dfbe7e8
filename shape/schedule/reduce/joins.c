/* How many lanes each tally joins. */
#include "shape/schedule/reduce/joins.h"

#include "shape/base/arith.h"
#include "shape/base/dtype.h"

/* The most neighbours, a power of two, that belong to one output throughout every chain. */
static int neighbours(const rj_reduce_schedule *s) {
    enum { FEWEST_STEPS = 4, SMALLEST_VECTOR_BYTES = 16 };
    if (s->block_steps < FEWEST_STEPS || !rj_is_reduced(&s->plan->loops[0]) ||
        s->chains.width * rj_dtypes[s->plan->recipe.dtype].bytes < SMALLEST_VECTOR_BYTES)
        return 1;
    const int lanes = s->panel.lanes[0];
    return (int)rj_min(lanes & -lanes, s->chains.width);
}

void rj_choose_joins(rj_reduce_schedule *s) {
    const rj_integer_sum *sums = s->numerics.integers;
    const int bits = 8 * rj_dtypes[s->plan->recipe.dtype].bytes;
    for (rj_tally tally = 0; tally < RJ_TALLY_END; tally++) { /* a preview's is not in the set */
        int most = 1;
        if (tally == RJ_TALLY_INT_PRODUCT)
            most = (int)rj_max(sums[tally].lane_bits / bits, 1);
        if (tally == RJ_TALLY_INT_SQUARE_SUM && bits <= 16 && sums[tally].splits)
            most = 2;
        s->joins[tally] = (int)rj_min(most, neighbours(s));
    }
}

/* Per vector of accumulators that there would have been. */
double rj_saved_by_joins(const rj_reduce_schedule *s) {
    enum { SAVED = 2 };
    double saved = 0;
    RJ_EACH_TALLY(tally, s->numerics.tallies)
        if (s->joins[tally] > 1)
            saved += SAVED * (double)s->chains.lanes * s->numerics.integers[tally].lane_bits / 8 /
                     s->tuning->vector_bytes;
    return saved;
}
