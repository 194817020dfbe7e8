/* Cuts a slice into blocks: as many steps as the lanes can take before they must become a state.
 * The inner reduced loops run whole within a block, one loop is cut into slabs, and each step along
 * the loops outside it starts a block of its own. With loops of 10, 50 and 7 steps, innermost
 * first, and a limit of 128 steps, a slab has 10 of the 50, and there are 5 * 7 blocks of 100
 * steps. */
#ifndef RJ_SCHEDULE_REDUCE_BLOCKS_H
#define RJ_SCHEDULE_REDUCE_BLOCKS_H

#include "shape/schedule/reduce/reduce_schedule.h"

/* The longest blocks that suit the schedule's panel and tallies. */
void rj_cut_blocks(rj_reduce_schedule *s);

/* Cuts them anew, to at most `max_steps` steps. */
void rj_cut_blocks_to(rj_reduce_schedule *s, int64_t max_steps);

#endif
