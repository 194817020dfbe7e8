/* Whether a kernel stops reading once an element has settled its result, as a true does for any. */
#ifndef RJ_SCHEDULE_REDUCE_EARLY_STOP_H
#define RJ_SCHEDULE_REDUCE_EARLY_STOP_H

#include "shape/schedule/reduce/reduce_schedule.h"

/* Comes before the search, since a panel that stops must hold a single output. */
void rj_choose_early_stop(rj_reduce_schedule *s);

/* Comes after the strips are cut. */
void rj_choose_chunk_stop(rj_reduce_schedule *s);

#endif
