/* Picks the fastest way to add, divide or take a root, of those that hold the error bounds. */
#ifndef RJ_SCHEDULE_REDUCE_ARITHMETIC_H
#define RJ_SCHEDULE_REDUCE_ARITHMETIC_H

#include "shape/schedule/reduce/reduce_schedule.h"

/* Takes a schedule with its blocks and states, or an elementwise one. */
void rj_choose_arithmetic(rj_reduce_schedule *s);

#endif
