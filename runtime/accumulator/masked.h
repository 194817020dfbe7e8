/* An accumulator becomes masked with the first mask that it meets, since its states must then count
 * the elements that each output has used. Others do not pay for that count. */
#ifndef RJ_RUNTIME_ACCUMULATOR_MASKED_H
#define RJ_RUNTIME_ACCUMULATOR_MASKED_H

#include "runtime/accumulator/accumulator.h"

/* A masked accumulator that has seen the same. The caller destroys it, even after a failure. */
rj_status rj_masked_copy(const rj_accumulator *plain, rj_accumulator **copy);

#endif
