/* Generalises an exact plan, so that many shapes share one flexible kernel. Every extent becomes
 * unknown, and so does every stride but the few that shape the code: 0, and a 1 in the innermost
 * loop. Loops of extent 1 then pad the commonest nests to one of four patterns. Innermost first:
 *
 *   rows      reduced, kept             a whole array, or its last axis
 *   columns   kept, reduced, kept       a leading or a middle axis
 *   planes    reduced, kept, reduced    all axes but a middle one
 *   crop      reduced, reduced          the whole of a two-dimensional crop
 */
#ifndef RJ_SHAPE_PLAN_GENERAL_H
#define RJ_SHAPE_PLAN_GENERAL_H

#include "shape/plan/plan.h"

/* The values that make the general plan do the exact plan's work. */
typedef struct {
    int64_t shape[RJ_MAX_FLEXIBLE_RANK]; /* an extent for each loop */
    int64_t strides[RJ_MAX_CALL_STRIDES];
    int64_t in_starts[RJ_OPERAND_END]; /* strides of 1, to add to each input's address */
    rj_parameter parameter;
    rj_quantiles quantiles; /* set for a selection alone */
    /* As in rj_call. They follow from the CPU, so the policy sets them. */
    int most_streams;
    int bypass_bytes;
} rj_binding;

/* Gives false if the plan has too many loops. */
bool rj_generalise(const rj_plan *exact, rj_plan *general, rj_binding *binding);

#endif
