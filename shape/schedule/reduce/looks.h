/* How often a block may be read. A look is one reading, with a guess at the shift and the scale
 * that keep its sums accurate. Its totals show whether the guess was good; if not, they give a
 * better one, and the block gets a second look while it is still in the cache.
 *
 * Take the variance of 1e9, 0, 0, ... with 1,000 elements. The shift is the first, so the squared
 * distances add up to 1e21, of which 1e18 is left once their mean is taken off. That cancels 10
 * bits, too many for an f64 result, so the block is read again with its mean, 1e6, as the shift.
 *
 * A large product starts with a quick look, which has cheaper code of its own and keeps no
 * exponent. Most data need nothing more. */
#ifndef RJ_SCHEDULE_REDUCE_LOOKS_H
#define RJ_SCHEDULE_REDUCE_LOOKS_H

#include "shape/schedule/reduce/reduce_schedule.h"

/* Takes a schedule with its final blocks. */
void rj_choose_looks(rj_reduce_schedule *s);

#endif
