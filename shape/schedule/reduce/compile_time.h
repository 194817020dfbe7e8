/* Choices that shorten the compile, at little or no cost in speed. */
#ifndef RJ_SCHEDULE_REDUCE_COMPILE_TIME_H
#define RJ_SCHEDULE_REDUCE_COMPILE_TIME_H

#include "shape/schedule/reduce/reduce_schedule.h"

/* Takes a schedule with its blocks and its lanes. */
void rj_save_compile_time(rj_reduce_schedule *s);

#endif
