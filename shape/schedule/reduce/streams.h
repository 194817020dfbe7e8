/* The order in which a tall, wide array is read. Going down it group by group would touch a line
 * or two of each row, which no hardware prefetcher follows. So a slab is cut into a few streams,
 * and a group takes one step in each. Then it leaves its accumulators in memory, and the next group
 * does the same. That is a lap. With 2 streams, the rows of a slab of 7 are read in the order 0
 * and 3, 1 and 4, 2 and 5, and then 6, each from left to right. If the rows adjoin, every stream is
 * one long run of memory. */
#ifndef RJ_SCHEDULE_REDUCE_STREAMS_H
#define RJ_SCHEDULE_REDUCE_STREAMS_H

#include "shape/schedule/reduce/reduce_schedule.h"

enum { RJ_STREAMS = 4 };

/* Takes a schedule with its blocks. */
void rj_choose_streams(rj_reduce_schedule *s);

#endif
