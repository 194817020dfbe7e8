/* An accumulation is a reduction whose input arrives in batches: its checked request, how far it
 * has come, and the plans of its kernels. */
#ifndef RJ_SHAPE_PLAN_ACCUMULATION_H
#define RJ_SHAPE_PLAN_ACCUMULATION_H

#include "shape/plan/state_layout.h"

/* What a batch or a merge changes, apart from the states. */
typedef struct {
    rj_tensor array;  /* the whole array; a batch may fill in extents that indices need */
    int64_t count;    /* the elements that each output has seen */
    int64_t position; /* the furthest end of a batch along the first reduced axis */
    bool is_placed;   /* some batch has stated its offset */
} rj_progress;

typedef struct {
    rj_edition edition; /* of the dialect's rules, for the accumulation's whole life */
    rj_op op;           /* with the axes of a second input worked in */
    rj_recipe recipe;   /* right for any count above 0; it has no storage */
    rj_list axes;       /* the reduced ones, rising */
    rj_list out_shape;
    int64_t outputs;
    rj_state_layout layout;
    rj_progress seen;
} rj_accumulation;

/* A change that has been checked, and is yet to be made. */
typedef struct {
    rj_progress next;
    int64_t index_offset; /* to add to the newcomer's indices */
} rj_advance;

rj_status rj_accumulation_make_under(rj_edition edition, const rj_op *op, const rj_tensor *inputs,
                                     size_t input_count, rj_accumulation *accumulation);

static inline rj_status rj_accumulation_make(const rj_op *op, const rj_tensor *inputs,
                                             size_t input_count, rj_accumulation *accumulation) {
    return rj_accumulation_make_under(RJ_EDITION_LATEST, op, inputs, input_count, accumulation);
}

/* Lets its batches have masks, which may add a count to its layout. */
rj_status rj_accumulation_mask(rj_accumulation *accumulation);

/* The results' types and shape, which no batch or merge changes. Overwrites `*inference`. */
rj_status rj_accumulation_infer(const rj_accumulation *accumulation, rj_inference *inference);
/* Checks that the accumulation could have come this far. */
rj_status rj_accumulation_check_progress(const rj_accumulation *accumulation,
                                         const rj_progress *progress);

/* These two check a change and describe it, but do not make it. `offset` may be NULL. For an empty
 * batch the count stays as it is, and `*plan` is not to be run. If a batch has a mask, so must the
 * accumulation; and two that merge must agree in that. */
rj_status rj_accumulation_take_batch(const rj_accumulation *accumulation, const rj_tensor *batch,
                                     size_t input_count, const rj_list *offset, rj_advance *advance,
                                     rj_plan *plan);
rj_status rj_accumulation_take_accumulation(const rj_accumulation *accumulation,
                                            const rj_accumulation *other, rj_advance *advance);

void rj_accumulation_plan_merge(const rj_accumulation *accumulation, rj_plan *plan);
/* Before any element has come, this gives an ordinary plan for empty slices, or their error. */
rj_status rj_accumulation_plan_read(const rj_accumulation *accumulation, rj_plan *plan);

#endif
