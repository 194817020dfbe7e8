/* Cuts the work into pieces that threads can share: the outputs into strips and, if those are too
 * few, each strip's slices into chunks. The cuts never depend on the number of threads, so neither
 * do the bits of a result. */
#ifndef RJ_SCHEDULE_REDUCE_SHARE_H
#define RJ_SCHEDULE_REDUCE_SHARE_H

#include "shape/schedule/reduce/reduce_schedule.h"

/* Takes a schedule with its panel and cycles. It may shorten the blocks. */
void rj_share_among_threads(rj_reduce_schedule *s);

#endif
