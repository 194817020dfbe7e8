/* How a copy meets the caches: aligned stores, stores that bypass them, and prefetches. */
#ifndef RJ_SCHEDULE_COPY_MEMORY_H
#define RJ_SCHEDULE_COPY_MEMORY_H

#include "shape/schedule/copy/copy_schedule.h"

/* These take a nest with its order, and come in this order. */
void rj_choose_skew(const rj_plan *plan, rj_copy_nest *nest);
void rj_choose_cache_use(const rj_plan *plan, const rj_tuning *tuning, rj_copy_nest *nest);

#endif
