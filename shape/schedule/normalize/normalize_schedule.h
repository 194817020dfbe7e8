/* A normalisation is a reduction, and then a second walk that writes. Both are done for one strip
 * after another, so that the second finds its elements in the cache:
 *
 *   unit       a strip of slices; threads share units
 *     read     the reduction of reduce_schedule.h, whose finish leaves factors for each slice
 *     write    each element of the strip, by a formula over it and its slice's factors
 *
 * If threads share the chunks of a unit, they all read, one merges, and they all write.
 *
 * This is the part of the schedule that the reduction lacks. The write adds nothing up, so no
 * choice of its panel changes a bit. */
#ifndef RJ_SCHEDULE_NORMALIZE_NORMALIZE_SCHEDULE_H
#define RJ_SCHEDULE_NORMALIZE_NORMALIZE_SCHEDULE_H

#include "shape/schedule/reduce/reduce_schedule.h"

/* The arrays that the write walks: each rj_operand, and then these. The last two lie on the stack,
 * and hold one strip. */
typedef enum {
    RJ_ARRAY_RESULT = RJ_OPERAND_END,
    RJ_ARRAY_STATS,
    RJ_ARRAY_FACTORS,
    RJ_ARRAY_TERMS,
    RJ_ARRAY_END
} rj_array;

enum { RJ_MAX_FACTORS = 4, RJ_MAX_WRITE_VECTORS = 8 };

/* What one step writes: the innermost loops as a whole, and a part of the next. */
typedef struct {
    int lanes[RJ_MAX_LOOPS];
    rj_packing vectors;
} rj_write_panel;

typedef struct {
    const rj_plan *plan;
    /* What the reduction sees. It has no weights and no bias. Its `out` strides are those of the
     * factors, and its `index` strides those of the terms. */
    rj_plan reduction;

    int real_bits;       /* of the lanes that the formula works in, and of the factors */
    int factor_count;    /* at most */
    int64_t strip_slots; /* that each factor and each statistic has on the stack */
    int64_t terms;       /* likewise; 0 if the write works them out again */

    /* If all floats are bf16, the results round in the cheapest way. A vector that is wide enough
     * then has its even lanes first and the odd ones after them, as the halves of an f32's bits. */
    bool is_all_bf16;
    bool pairs_lanes;
    rj_write_panel panel;

    /* A result of the tuning's `bypass_bytes` is stored past the caches, where its runs turn out to
     * be aligned, and it does not lie over the data. */
    bool may_bypass_cache;
    /* Otherwise each store may fetch the same place in the next strip. */
    bool prefetches_result;
} rj_normalize_schedule;

#endif
