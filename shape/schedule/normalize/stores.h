/* How a normalisation's stores use the caches. */
#ifndef RJ_SCHEDULE_NORMALIZE_STORES_H
#define RJ_SCHEDULE_NORMALIZE_STORES_H

#include "shape/schedule/normalize/normalize_schedule.h"

/* Takes a schedule with its write panel. */
void rj_choose_result_stores(const rj_reduce_schedule *reduce, rj_normalize_schedule *s);

#endif
