/* Means of integers that are integers themselves, without a wide division. */
#ifndef RJ_JIT_FINISH_INTEGER_MEAN_H
#define RJ_JIT_FINISH_INTEGER_MEAN_H

#include "jit/tallies/tally.h"

/* `sum` is the state of RJ_TALLY_INT_SUM, and `count` is in f64s. Both give i64s or i32s, which
 * are 0 or the zero point for a count of 0. */

/* Truncated toward zero, and as signed as the elements are. */
ir_value rj_truncated_mean(const rj_tally_context *c, rj_fields sum, ir_value count);
/* Signed, and not yet clamped to the result's range. */
ir_value rj_quantized_mean(const rj_tally_context *c, rj_fields sum, ir_value count);

#endif
