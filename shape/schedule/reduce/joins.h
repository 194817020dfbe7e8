/* Narrow integers take wide accumulators, and so many operations. But neighbouring lanes of one
 * output can be joined while they are still narrow: two squares by one instruction, and factors in
 * pairs, and then in pairs of pairs. Integers give the same bits in any order. */
#ifndef RJ_SCHEDULE_REDUCE_JOINS_H
#define RJ_SCHEDULE_REDUCE_JOINS_H

#include "shape/schedule/reduce/reduce_schedule.h"

/* Takes a schedule with its panel and blocks. */
void rj_choose_joins(rj_reduce_schedule *s);
/* The operations that the joins take off a step. */
double rj_saved_by_joins(const rj_reduce_schedule *s);

#endif
