/* The schedule of a reduction: every choice that its kernel follows, as plain data. scheduler.c
 * fills it in, one part after another. The kernel's loops are, from the outside in:
 *
 *   unit     a strip of outputs; threads share units
 *   chunk    consecutive blocks, if the units are too few to share
 *   block    as much of a slice as the lanes can take; its state merges into the chunk's
 *   group    one panel's outputs within the strip
 *   look     the block again, in the rare case that its shift or scale was wrong
 *   step     one panel of input
 *
 * docs/architecture.md has a diagram, and a glossary. */
#ifndef RJ_SCHEDULE_REDUCE_REDUCE_SCHEDULE_H
#define RJ_SCHEDULE_REDUCE_REDUCE_SCHEDULE_H

#include "shape/plan/state_layout.h"
#include "shape/plan/variant.h"
#include "shape/schedule/reduce/panel.h"
#include "shape/schedule/reduce/tally_cost.h"

/* The stack that a strip may take: for two sets of states, and for parked accumulators. */
enum { RJ_STRIP_BYTES = 48 << 10 };

/* prefetch.h explains these. */
typedef enum {
    RJ_FETCH_NOTHING,
    RJ_FETCH_ALONG_RUNS,
    RJ_FETCH_NEXT_ROW,
    RJ_FETCH_NEXT_GROUPS,
    RJ_FETCH_LATER_BOX,
    RJ_FETCH_NEXT_BOX
} rj_fetch;

typedef struct {
    rj_fetch kind;
    int level;          /* of the cache that it fills */
    int64_t ahead;      /* in bytes, or for a later box in boxes */
    int row_loop;       /* along which the next row lies */
    int64_t step_bytes; /* that a cursor fetches in each step */
    int64_t run_steps;  /* after so many steps the cursor goes on at the next run, */
    int64_t pitch;      /* which starts this many bytes after the last; 0 if the box is one run */
} rj_prefetch;

/* The way that the flat index runs as a lane goes through a block. */
typedef enum { RJ_ORDER_RISING, RJ_ORDER_FALLING, RJ_ORDER_MIXED } rj_order;

typedef enum {
    RJ_DIVIDE,
    RJ_TIMES_RECIPROCAL,
    RJ_TIMES_RECIPROCAL_REFINED /* by a step of Newton's method */
} rj_division;

/* How one output is finished. */
typedef struct {
    rj_division division; /* by the count */
    bool roots_in_f32;
    bool counts_m2;   /* an f64 holds the count times the integers' sum of squares */
    bool has_one_nan; /* the result's NaNs all get the same bits */
    int log_digits;   /* binary digits that a log must get right: 13, 24 or 53 */
} rj_finish_arithmetic;

/* A normalisation walks each strip a second time, to write it. revisit.h says what follows for its
 * reduction. In any other, this is all zeros. */
typedef struct {
    int factor_bytes; /* that the stack holds for each output of a strip */
    int term_bytes;   /* and for each element, if its exponential is kept for the second walk */
    double ops;       /* of the second walk, for each element; */
    double term_ops;  /* and so many more if the terms are not kept */
} rj_revisit;

typedef struct rj_reduce_schedule {
    const rj_plan *plan;       /* in a variant, its typical one */
    const rj_variant *variant; /* NULL for an exact plan */
    /* While a twin is scheduled: the variant whose order of additions it must keep. Or NULL. */
    const struct rj_reduce_schedule *model;
    const rj_tuning *tuning;
    rj_revisit revisit;
    rj_numerics numerics;
    rj_tally_cost tally_cost;

    /* early_stop.c */
    bool searches;    /* an element can settle a result; the blocks end once all are settled */
    bool stops_steps; /* and so do the steps of a block */
    bool skips_masked_rows; /* a lap passes over a row that is masked out as a whole */

    /* transpose.c */
    int store_loop; /* or RJ_NO_LOOP */

    /* joins.c */
    int joins[RJ_TALLY_END]; /* neighbouring lanes that share an accumulator; mostly 1 */

    /* search.c */
    rj_panel panel;
    int panels_tried;
    rj_packing chains; /* the panel's lanes, as vectors of elements */
    int fold_width;    /* the lanes of one register, in the widest accumulators */
    rj_packing cells;  /* the panel's outputs, as the vectors that a fold leaves */
    int strip_loop;    /* the innermost kept loop that the panel does not cover, or RJ_NO_LOOP */
    double cycles;     /* an estimate, for one thread */
    bool hardware_keeps_up; /* its prefetcher, with a run that is read at this speed */

    /* streams.c */
    int streams;            /* that the innermost stepping loop is cut into; 1 for small work */
    bool streams_rows;      /* of a wide array, and not parts of one run */
    bool streams_span_loop; /* and not just each slab, which keeps the blocks in order */
    bool parks;             /* all groups of a strip take a lap before any takes the next */

    /* blocks.c */
    int block_loop; /* cut into slabs; reduced loops inside it run whole. Or RJ_NO_LOOP. */
    int64_t slab_steps;
    int64_t slabs;       /* in a variant, these two are only typical, */
    int64_t blocks;      /* but `blocks` is 1 only if every call has one */
    int64_t block_steps; /* at most; 0 if slices are empty */
    bool unrolls;        /* a block is straight-line code */

    /* share.c. A variant has only `strip_groups`, as the most that a call may choose. */
    int64_t strip_groups;
    int64_t strips; /* along the strip's loop */
    int64_t units;
    int64_t chunks; /* of each unit */

    /* prefetch.c */
    rj_prefetch prefetch;

    /* looks.c */
    int looks;               /* at most, for one block */
    int samples;             /* of each output, to find a shift that is used, */
    int sampled_loop;        /* along this loop */
    bool has_quick_look;     /* the first has code of its own, with no exponent and no scale */
    bool recentres;          /* a block may be read again from its mean, */
    double max_cancellation; /* if its squares exceed its M2 by this factor */

    /* states.c */
    bool compensates;            /* merges keep their rounding errors */
    int state_bits;              /* of float states */
    rj_state_layout cell_layout; /* of one cell's states in memory, if there are several blocks */
    int64_t strip_state_bytes;   /* a multiple of RJ_STATE_ALIGNMENT */

    /* positions.c */
    int position_bits; /* that hold an index within a block */
    rj_order order;

    /* loads.c */
    rj_lanes lanes;           /* of the panel */
    rj_lanes kept;            /* the first of each output */
    int leads[RJ_MAX_CHAINS]; /* for each chain, the first that has the same masks and weights */

    /* arithmetic.c */
    uint32_t multiply_adding_chains; /* a bit for each chain that adds x as x * 1 + sum */
    bool borrows_sum;     /* the moments take their sum of distances from the plain sum */
    int exp_digits;       /* binary digits that an exp must get right: 13, 24 or 53 */
    bool interleaves;     /* a step's chains take turns, since an exp is a long run of waits */
    bool shares_nan_mask; /* the moments reuse the sum's elements, with 0 where none is used */
    bool masks_reals;     /* a mask acts on elements once they are converted, and not before */
    int integer_fold_bits[RJ_TALLY_END]; /* the lanes in which each integer sum folds */
    rj_finish_arithmetic finishes[RJ_MAX_OUTPUTS];

    /* compile_time.c */
    bool merges_seldom; /* so seldom that the code is not worth optimising */
    bool finishes_seldom;
    bool finishes_by_cell; /* in a loop over a group's cells, and not with code for each */
} rj_reduce_schedule;

/* The range of a loop's extent. */
static inline int64_t rj_least_extent(const rj_reduce_schedule *s, int loop) {
    return s->variant ? s->variant->least[loop] : s->plan->loops[loop].extent;
}

static inline int64_t rj_most_extent(const rj_reduce_schedule *s, int loop) {
    return s->variant ? s->variant->most[loop] : s->plan->loops[loop].extent;
}

static inline int64_t rj_strip_cells(const rj_reduce_schedule *s) {
    return s->strip_groups * s->cells.vectors;
}

#endif
