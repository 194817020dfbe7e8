/* f16 and bf16 compare as 16-bit integers, called keys, twice as many to a vector as f32s. A key
 * orders as its float does: a negative float's other bits are flipped. An offset then wraps the
 * NaNs of both signs around to one end: the winning end, or the losing one if they are skipped. For
 * the max of f16, which has 1023 NaNs of each sign, the offset is -1023:
 *
 *   float   -inf     -1.0     1.0     inf     NaN     -NaN
 *   bits    fc00     bc00     3c00    7c00    7e00    fe00
 *   key     -32768   -16384   14337   30721   31233   32256, having wrapped
 *
 * Saved states hold these keys, so they never change. */
#ifndef RJ_JIT_TALLIES_HALF_KEY_H
#define RJ_JIT_TALLIES_HALF_KEY_H

#include "jit/tallies/tally.h"

bool rj_has_keys(const rj_tally_context *c);

/* Each float has a key of its own, and so comes back from it. */
ir_value rj_key_of(const rj_tally_context *c, ir_value halves, bool for_max);
ir_value rj_half_of_key(const rj_tally_context *c, ir_value keys, bool for_max);

/* Keys that tie for both zeros, and for all NaNs. */
ir_value rj_tying_key_of(const rj_tally_context *c, ir_value halves, bool for_max);
ir_value rj_tying_key_of_nan(const rj_tally_context *c, bool for_max);

#endif
