/* The range and the order of the positions in a block. */
#include "shape/schedule/reduce/positions.h"

#include "shape/base/arith.h"
#include "shape/base/dtype.h"

#include <stdlib.h>

/* The most elements that a block covers along a loop. The last slab has a tail too. */
static int64_t block_extent(const rj_reduce_schedule *s, int loop) {
    if (loop < s->block_loop)
        return rj_most_extent(s, loop);
    const int lanes = s->panel.lanes[loop];
    return loop == s->block_loop ? (s->slab_steps + 1) * lanes - 1 : lanes;
}

void rj_choose_positions(rj_reduce_schedule *s) {
    const rj_plan *plan = s->plan;
    int64_t span = 0;
    int64_t inner = 0; /* the index stride of the last loop that steps */
    bool mixed = s->streams > 1 || s->numerics.masks; /* a lane's first element may come late */
    for (int i = 0; i < plan->loop_count && plan->count > 0; i++) {
        const rj_loop *loop = &plan->loops[i];
        const int64_t extent = block_extent(s, i);
        if (loop->index != 0)
            span += (rj_min(extent, rj_most_extent(s, i)) - 1) * llabs(loop->index);
        if (rj_unknowns_of(plan, i).index && extent > 1) {
            span = RJ_MAX_ELEMENTS;
            mixed = true;
        }
        if (loop->index == 0 || extent <= s->panel.lanes[i])
            continue;
        mixed |=
            inner != 0 && ((inner < 0) != (loop->index < 0) || llabs(loop->index) < llabs(inner));
        inner = loop->index;
    }
    s->order = mixed                                    ? RJ_ORDER_MIXED
               : (inner < 0) == plan->recipe.last_index ? RJ_ORDER_RISING
                                                        : RJ_ORDER_FALLING;
    span += s->numerics.masks; /* the highest position stands for none */
    const int bits = span <= INT16_MAX ? 16 : span <= INT32_MAX ? 32 : 64;
    /* Lanes as wide as the elements share their comparison's mask. */
    s->position_bits = (int)rj_max(bits, 8 * rj_dtypes[plan->recipe.dtype].bytes);
}
