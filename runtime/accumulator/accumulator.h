/* What an accumulator holds, for the code that saves and loads it. */
#ifndef RJ_RUNTIME_ACCUMULATOR_ACCUMULATOR_H
#define RJ_RUNTIME_ACCUMULATOR_ACCUMULATOR_H

#include "redjit.h"
#include "shape/plan/accumulation.h"
#include "shape/target/target.h"

struct rj_accumulator {
    rj_context *context; /* held */
    const rj_target *target;
    rj_accumulation accumulation;
    /* Both have the accumulation's layout, and are NULL until they are needed. */
    unsigned char *states;
    unsigned char *batch_states;
};

/* rj_accumulator_create, by the dialects' rules of any edition; an unknown one is refused. The op
 * and the inputs have today's size. `*accumulator` is written only on success. */
rj_status rj_accumulator_create_under(rj_edition edition, rj_context *context, const rj_op *op,
                                      const rj_tensor *inputs, size_t input_count,
                                      const rj_options *options, rj_accumulator **accumulator);

/* Allocates zeroed states, unless `*states` has some. */
rj_status rj_reserve_states(const rj_state_layout *layout, unsigned char **states);

#endif
