/* What is done to all of a kernel's tallies together, since the scale of the weights is in each. */
#ifndef RJ_JIT_TALLIES_BUNDLE_H
#define RJ_JIT_TALLIES_BUNDLE_H

#include "jit/tallies/tally.h"

/* Both take the context of any tally. */

/* Gives the lanes that need another look, or NULL, and sets their new `adjustments`. */
ir_value rj_review_bundle(rj_tally_context c, const rj_block *block, rj_bundle *adjustments);
/* Makes `x` the states of the elements of both. `y` is the later one, and is used up. */
void rj_merge_bundles(rj_tally_context c, rj_bundle *x, rj_bundle *y);

#endif
