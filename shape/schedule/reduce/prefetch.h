/* What each step prefetches, where the hardware's prefetcher would not keep up:
 *
 *   along runs    the panel a little further along each of a few long runs, such as streams
 *   next row      the same panel of the next row, if a group's rows lie far apart
 *   next groups   a few lines at a cursor that runs a little ahead, through groups that adjoin
 *   later box     the same at a cursor that goes through a later box, in the order of memory
 *   next box      the same panel of the next box, for a softmax, whose preview cannot wait
 *
 * A box is one block of one strip. For a sum over a few dozen rows, the groups go down the box
 * column by column, and the cursor goes along the next box row by row. */
#ifndef RJ_SCHEDULE_REDUCE_PREFETCH_H
#define RJ_SCHEDULE_REDUCE_PREFETCH_H

#include "shape/schedule/reduce/reduce_schedule.h"

void rj_choose_prefetch(rj_reduce_schedule *s);

/* After that: whether the kernel jumps about in a way that no prefetcher follows, its own included.
 */
bool rj_waits_for_memory(const rj_reduce_schedule *s);

#endif
