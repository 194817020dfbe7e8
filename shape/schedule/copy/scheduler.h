/* Schedules the kernels that copy: tile and broadcast. */
#ifndef RJ_SCHEDULE_COPY_SCHEDULER_H
#define RJ_SCHEDULE_COPY_SCHEDULER_H

#include "shape/plan/variant.h"
#include "shape/schedule/copy/copy_schedule.h"

/* The plan has at least one output. */
void rj_schedule_copy(const rj_plan *plan, const rj_tuning *tuning, rj_copy_schedule *schedule);

void rj_schedule_copy_variant(const rj_variant *variant, const rj_tuning *tuning,
                              rj_copy_schedule *schedule);

#endif
