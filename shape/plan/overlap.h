/* Checks where the arrays of a normalisation's call lie. Its result may take the very place of its
 * data, so an overlap of any other sort is an easy mistake. */
#ifndef RJ_SHAPE_PLAN_OVERLAP_H
#define RJ_SHAPE_PLAN_OVERLAP_H

#include "shape/plan/plan.h"

/* Takes the arguments of the kernel's function, which have passed all other checks. `shape` and
 * `strides` are read only for a flexible plan. */
rj_status rj_check_overlap(const rj_plan *plan, const int64_t *shape, const int64_t *strides,
                           const void *const *inputs, void *const *outputs);

#endif
