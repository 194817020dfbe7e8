/* Schedules the kernels that normalise. */
#ifndef RJ_SCHEDULE_NORMALIZE_SCHEDULER_H
#define RJ_SCHEDULE_NORMALIZE_SCHEDULER_H

#include "shape/schedule/normalize/normalize_schedule.h"

/* `variant` and `model` may be NULL, and are as in shape/schedule/reduce/scheduler.h. The results
 * point to the plan, and `reduce` into `s`. */
void rj_schedule_normalization(const rj_plan *plan, const rj_variant *variant,
                               const rj_reduce_schedule *model, const rj_tuning *tuning,
                               rj_reduce_schedule *reduce, rj_normalize_schedule *s);

#endif
