/* The order in which large data are read. A core draws the most from memory when it follows a few
 * long runs at once, so a loop is cut into equal parts, called streams, and a lap takes one step in
 * each. With 2 streams, 7 steps are taken in the order 0 and 3, 1 and 4, 2 and 5, and then 6. A
 * block is a number of laps, so each stream goes on in the next block where it left off.
 *
 * In a tall, wide array the streams are ranges of rows. Going down them group by group would touch
 * a line or two of each row, which no hardware prefetcher follows. So after each lap a group parks
 * its accumulators in memory, and the next group takes the same lap. Every row is then read from
 * left to right, and if the rows adjoin, every stream is one long run of memory.
 *
 * Slices that are too short to cut follow one another along a kept loop. Then that loop is cut, and
 * the panel has lanes in each part: with 100 rows and 4 streams, the first panel reads rows 0, 25,
 * 50 and 75. */
#ifndef RJ_SCHEDULE_REDUCE_STREAMS_H
#define RJ_SCHEDULE_REDUCE_STREAMS_H

#include "shape/schedule/reduce/reduce_schedule.h"

/* Takes a schedule with its panel. */
void rj_choose_streams(rj_reduce_schedule *s);

/* The streams that the lanes along the strip's loop could be dealt out to; 1 if none. */
int rj_kept_streams(const rj_reduce_schedule *s);

/* The least extent of a reduced loop that is read in streams with no parking; 0 if none is. */
int64_t rj_streamed_extent(const rj_plan *plan, const rj_tuning *tuning, int loop);

#endif
