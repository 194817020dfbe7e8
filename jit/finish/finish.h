/* The finish: from the states of whole slices to the elements of an output. */
#ifndef RJ_JIT_FINISH_FINISH_H
#define RJ_JIT_FINISH_FINISH_H

#include "jit/finish/finisher.h"

/* The elements of output `output`, from the states of whole slices. `slices` gives their count of
 * elements, used or not, and their initial value. */
ir_value rj_finish(ir_builder *b, const rj_reduce_schedule *schedule, int output,
                   const rj_bundle *states, const rj_plan_values *slices, int width);

/* The sum that the finisher's tally keeps, and its variance. Both are floats that still have the
 * tally's scale, and are not yet rounded to the result. */
rj_scaled rj_scaled_sum(const rj_finisher *f);
rj_scaled rj_scaled_variance(const rj_finisher *f);

#endif
