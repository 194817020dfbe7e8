/* An accumulator becomes masked with the first mask that it meets, since its states must then count
 * the elements that each output has used. Others do not pay for that count. */
#ifndef RJ_RUNTIME_ACCUMULATOR_MASKED_H
#define RJ_RUNTIME_ACCUMULATOR_MASKED_H

#include "shape/plan/accumulation.h"

/* Copies the states of `plain` into the layout of `masked`, which is the same but for its mask. */
void rj_mask_states(const rj_accumulation *plain, const unsigned char *states,
                    const rj_accumulation *masked, unsigned char *copy);

#endif
