/* How argmin and argmax track where their best value is. Within a block a lane keeps a position,
 * which is the flat index less the block's first, and so fits narrow lanes. If a lane meets its
 * positions in order, a tie needs no comparison of them. */
#ifndef RJ_SCHEDULE_REDUCE_POSITIONS_H
#define RJ_SCHEDULE_REDUCE_POSITIONS_H

#include "shape/schedule/reduce/reduce_schedule.h"

/* Takes a schedule with its final blocks. */
void rj_choose_positions(rj_reduce_schedule *s);

#endif
