/* Schedules the kernels that reduce. Each result points to the arguments. `variant` is NULL, or
 * the one whose ranges `plan` is typical of. */
#ifndef RJ_SCHEDULE_REDUCE_SCHEDULER_H
#define RJ_SCHEDULE_REDUCE_SCHEDULER_H

#include "shape/schedule/reduce/reduce_schedule.h"

void rj_schedule_reduction(const rj_plan *plan, const rj_variant *variant, rj_revisit revisit,
                           const rj_tuning *tuning, rj_reduce_schedule *s);

/* An exact plan with the bits of `model`, which is a variant of its general plan. The result does
 * not point to that. */
void rj_schedule_reduction_like(const rj_reduce_schedule *model, const rj_plan *plan,
                                rj_revisit revisit, const rj_tuning *tuning, rj_reduce_schedule *s);

/* An accumulator's merge or finish, which has one loop: over its outputs, a cell at a time. */
void rj_schedule_elementwise(const rj_plan *plan, const rj_variant *variant,
                             const rj_tuning *tuning, rj_reduce_schedule *s);

#endif
