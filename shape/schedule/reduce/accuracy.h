/* What keeps a schedule's results within their bounds: second looks, compensation, and room for
 * positions. */
#ifndef RJ_SCHEDULE_REDUCE_ACCURACY_H
#define RJ_SCHEDULE_REDUCE_ACCURACY_H

#include "shape/schedule/reduce/reduce_schedule.h"

/* Takes a schedule with its final blocks. */
void rj_choose_accuracy(const rj_plan *plan, rj_reduce_schedule *schedule);

#endif
