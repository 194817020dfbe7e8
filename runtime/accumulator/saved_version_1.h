/* Opens the states that release 1.0 saved. They lack the exponent of a product, and the sums that
 * make an integer variance exact. */
#ifndef RJ_RUNTIME_ACCUMULATOR_SAVED_VERSION_1_H
#define RJ_RUNTIME_ACCUMULATOR_SAVED_VERSION_1_H

#include "shape/plan/accumulation.h"

/* The arrays that version 1 saved for the accumulation's request. */
void rj_version_1_layout(const rj_accumulation *accumulation, rj_state_layout *layout);

/* Fills `states`, which are zeros in the accumulation's own layout, from those arrays laid end to
 * end. */
void rj_migrate_version_1(const rj_accumulation *accumulation, const unsigned char *saved,
                          unsigned char *states);

#endif
