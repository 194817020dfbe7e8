/* Whether a kernel stops reading once an element has settled its result, as a true does for any;
 * and whether it passes over what is masked out. */
#ifndef RJ_SCHEDULE_REDUCE_EARLY_STOP_H
#define RJ_SCHEDULE_REDUCE_EARLY_STOP_H

#include "shape/schedule/reduce/reduce_schedule.h"

/* Comes before the panel, since one whose steps stop must hold a single output. */
void rj_choose_early_stop(rj_reduce_schedule *s);
void rj_choose_skipping(rj_reduce_schedule *s);

#endif
