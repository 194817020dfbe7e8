/* What a schedule prefetches. A box is one block of one strip. While a box is read, in whatever
 * order its panels need, a later one is fetched into L2 in the order of memory, which is the order
 * that memory serves best. */
#ifndef RJ_SCHEDULE_REDUCE_PREFETCH_H
#define RJ_SCHEDULE_REDUCE_PREFETCH_H

#include "shape/schedule/reduce/reduce_schedule.h"

rj_prefetch rj_choose_prefetch(const rj_plan *plan, const rj_reduce_schedule *schedule,
                               bool is_light);

#endif
