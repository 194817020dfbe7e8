#ifndef RJ_SCHEDULE_REDUCE_SEARCH_H
#define RJ_SCHEDULE_REDUCE_SEARCH_H

#include "shape/schedule/reduce/reduce_schedule.h"

/* A strip's states take at most this, and a kernel's stack holds no more than three such. */
enum { RJ_STRIP_BYTES = 16 << 10 };

/* Gives the schedule, which has its numerics and tally_cost, the panel that costs least, and its
 * cycles. */
void rj_search_panel(const rj_plan *plan, const rj_tuning *tuning, rj_reduce_schedule *schedule);

#endif
