/* What the emitters of a reduction share. */
#ifndef RJ_JIT_REDUCE_EMITTER_H
#define RJ_JIT_REDUCE_EMITTER_H

#include "jit/entries/values.h"
#include "jit/tallies/tallies.h"

/* The cuts of rj_reduce_schedule, as i64s. */
typedef struct {
    ir_value streams;
    ir_value slabs;
    ir_value blocks;
    ir_value strip_groups;
    ir_value strips;
    ir_value chunks;
} rj_cut_values;

typedef struct {
    ir_builder *b;
    const rj_plan *plan;
    const rj_reduce_schedule *schedule;
    bool is_quick_look;    /* as in rj_tally_context */
    bool has_passed_masks; /* the steps run only where the masks let all lanes through */

    /* Of the function that is being emitted. */
    rj_plan_values nest;
    rj_cut_values cuts;
    rj_exp_rate rate; /* of a softmax */
    /* From a panel's first row to each, in the operands whose loads go by rows. */
    ir_value row_bytes[RJ_OPERAND_END][RJ_MAX_ROWS];
} rj_reduce_emitter;

static inline rj_tally_context rj_context_at(const rj_reduce_emitter *e, rj_tally tally,
                                             int width) {
    rj_tally_context context = rj_tally_context_of(e->b, e->schedule, tally, width);
    context.is_quick_look = e->is_quick_look;
    context.rate = &e->rate;
    return context;
}

/* A pointer into each operand that the kernel has; and an i64 for each, that counts strides of 1.
 */
typedef struct {
    ir_value of[RJ_OPERAND_END];
} rj_addresses;

typedef struct {
    ir_value of[RJ_OPERAND_END];
} rj_offsets;

/* Either `distance` or `cursor` is set, or neither if nothing is prefetched. */
typedef struct {
    ir_value distance; /* in bytes, from a panel to the one that it fetches */
    ir_value cursor;   /* a variable: the next address to fetch */
    ir_value left;     /* a variable: the steps until the cursor's run ends */
} rj_prefetcher;

/* One group's block, as run-time values. Numbers are i64s. */
typedef struct {
    rj_addresses inputs;   /* of its first element */
    ir_value slab_steps;   /* whole steps along the loop that is cut into slabs */
    ir_value is_last_slab; /* an i1 */
    ir_value count;        /* of each output's elements */
    ir_value index;        /* of the first of them */
    rj_prefetcher prefetcher;
    ir_value parked; /* points to the accumulators that the laps have left, or is NULL */
    ir_value terms;  /* to where a softmax keeps its terms, or is NULL */
} rj_block_view;

/* A bundle for each of the panel's cells. */
typedef struct {
    rj_bundle at[RJ_MAX_CHAINS];
} rj_cells;

#endif
