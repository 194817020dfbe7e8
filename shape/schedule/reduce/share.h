/* Cuts a schedule into the strips and chunks that threads share. */
#ifndef RJ_SCHEDULE_REDUCE_SHARE_H
#define RJ_SCHEDULE_REDUCE_SHARE_H

#include "shape/schedule/reduce/reduce_schedule.h"

/* Takes a schedule with its panel and cycles. It may shorten the blocks. */
void rj_share_among_threads(const rj_plan *plan, rj_reduce_schedule *schedule);

#endif
