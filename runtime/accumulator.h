#ifndef RJ_RUNTIME_ACCUMULATOR_H
#define RJ_RUNTIME_ACCUMULATOR_H

#include "redjit.h"
#include "shape/stream.h"
#include "shape/target.h"

struct rj_accumulator {
    rj_context *context; /* held */
    const rj_target *target;
    rj_stream stream;
    /* Both have the stream's layout, and are NULL until they are needed. */
    unsigned char *states;
    unsigned char *batch_states;
};

/* Allocates zeroed states, unless `*states` has some. */
rj_status rj_reserve_states(const rj_state_layout *layout, unsigned char **states);

#endif
