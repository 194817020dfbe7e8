/* How a kernel keeps its states between blocks: how wide they are, and where they lie in memory. */
#ifndef RJ_SCHEDULE_REDUCE_STATES_H
#define RJ_SCHEDULE_REDUCE_STATES_H

#include "shape/schedule/reduce/reduce_schedule.h"

/* Takes a schedule with its final blocks and strips, or an elementwise one. */
void rj_choose_states(rj_reduce_schedule *s);

#endif
