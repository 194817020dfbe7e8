/* Finds the panel that costs least, by trying every size against the model in cost.h. */
#ifndef RJ_SCHEDULE_REDUCE_SEARCH_H
#define RJ_SCHEDULE_REDUCE_SEARCH_H

#include "shape/schedule/reduce/reduce_schedule.h"

/* Sets the panel and what follows from it: chains, cells, blocks and an estimate of the cycles. */
void rj_search_panel(rj_reduce_schedule *s);

#endif
