/* A model of a schedule's time, good enough to rank the panels of one plan. */
#ifndef RJ_SCHEDULE_REDUCE_COST_H
#define RJ_SCHEDULE_REDUCE_COST_H

#include "shape/schedule/reduce/reduce_schedule.h"

/* In simple vector operations. */
typedef struct {
    double time;
    double code;
} rj_cost;

rj_cost rj_cost_of(const rj_plan *plan, const rj_tuning *tuning,
                   const rj_reduce_schedule *schedule);

#endif
