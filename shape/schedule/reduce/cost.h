/* A model of a kernel's time and size, good enough to rank the panels of one plan. */
#ifndef RJ_SCHEDULE_REDUCE_COST_H
#define RJ_SCHEDULE_REDUCE_COST_H

#include "shape/schedule/reduce/reduce_schedule.h"

/* In simple vector operations. */
typedef struct {
    double time; /* that the whole kernel runs */
    double code; /* that it has */
} rj_cost;

/* Takes a schedule with a panel and its blocks. */
rj_cost rj_cost_of(const rj_reduce_schedule *s);

#endif
