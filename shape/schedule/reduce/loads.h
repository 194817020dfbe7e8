/* The loads and shuffles that fill each vector of a panel, from each operand.
 *
 * A side that is broadcast gives several chains the same vector. Take the mean over the rows of a
 * wide array, with a weight for each row: every chain of a step has that one weight. The first of
 * such chains is their lead. It alone keeps the tallies that read no data, such as the sum of the
 * weights, so those cost one operation in each step and not one in each chain. */
#ifndef RJ_SCHEDULE_REDUCE_LOADS_H
#define RJ_SCHEDULE_REDUCE_LOADS_H

#include "shape/schedule/reduce/reduce_schedule.h"

/* Takes a schedule with its panel. */
void rj_choose_loads(rj_reduce_schedule *s);

/* Sets the lead of each chain, for the panel's `lanes`. Gives the number of leads. */
int rj_find_leads(const rj_reduce_schedule *s, const rj_lanes *lanes, int *leads);

/* For one vector of `lanes`, which are the panel's or those of its outputs. */
rj_windows rj_windows_of(const rj_reduce_schedule *s, rj_operand operand, const rj_lanes *lanes,
                         rj_packing packing, int vector);

#endif
