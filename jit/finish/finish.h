/* The finish: from the states of whole slices to the elements of an output. */
#ifndef RJ_JIT_FINISH_FINISH_H
#define RJ_JIT_FINISH_FINISH_H

#include "jit/tallies/tally.h"

/* The elements of output `output`, from the states of whole slices. `count` is an i64: each
 * slice's elements, NaN included. */
ir_value rj_finish(ir_builder *b, const rj_reduce_schedule *schedule, int output,
                   const rj_bundle *states, ir_value count, int width);

#endif
