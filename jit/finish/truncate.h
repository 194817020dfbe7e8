/* var, std and l2 with an integer result. Truncating a float would give 0 for a variance of 1 that
 * came out as 0.9999999999999999, so the float only serves as an estimate. */
#ifndef RJ_JIT_FINISH_TRUNCATE_H
#define RJ_JIT_FINISH_TRUNCATE_H

#include "jit/tallies/tally.h"

/* The statistic truncated toward zero, as u64s. `estimate` is its value in f64s, and `count` the
 * values used, in f64s too; for l2 it is 1. */
ir_value rj_truncate_squares(const rj_tally_context *c, rj_stat stat, const rj_bundle *states,
                             ir_value estimate, ir_value count);

#endif
