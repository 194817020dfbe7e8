/* What a kernel prefetches. A box is one block of one strip. Panels seldom read a box in an order
 * that the hardware's prefetcher can follow. So while one box is read, a cursor fetches a later one
 * into L2 in the order of memory, a few lines in each step. For a sum over the rows of a wide
 * array, the groups go down the box column by column, and the cursor goes along the next box row by
 * row. */
#ifndef RJ_SCHEDULE_REDUCE_PREFETCH_H
#define RJ_SCHEDULE_REDUCE_PREFETCH_H

#include "shape/schedule/reduce/reduce_schedule.h"

void rj_choose_prefetch(rj_reduce_schedule *s);

#endif
