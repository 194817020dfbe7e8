/* The loads and shuffles that fill each vector of the chosen panel. */
#ifndef RJ_SCHEDULE_REDUCE_LOADS_H
#define RJ_SCHEDULE_REDUCE_LOADS_H

#include "shape/schedule/reduce/reduce_schedule.h"

void rj_choose_loads(rj_reduce_schedule *s);

#endif
