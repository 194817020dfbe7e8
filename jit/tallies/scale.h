/* Data that reach the ends of their lanes' range are multiplied by a power of two, which is exact.
 * A block is first read with a scale of 1, and again if its totals show that it needed another. So
 * for the l2 of 3e200 and 4e200, whose squares overflow, the second look squares x * 2^-600, and
 * the finish multiplies the root by 2^600. */
#ifndef RJ_JIT_TALLIES_SCALE_H
#define RJ_JIT_TALLIES_SCALE_H

#include "jit/tallies/tally.h"

/* The factor, mostly 1, by which a block's scale must change. */
ir_value rj_factor_for_sum(ir_builder *b, ir_value scale, ir_value sum);
/* A weighted sum starts above 1, so that products of small numbers keep their digits. Its scale
 * comes down in two steps, of which the first is to 1. */
ir_value rj_first_weighted_scale(ir_type lanes);
ir_value rj_factor_for_weighted_sum(ir_builder *b, ir_value scale, ir_value sum);
/* The same for a sum of squared distances from `shift`, which is NULL for 0. */
ir_value rj_factor_for_squares(ir_builder *b, ir_value scale, ir_value squares, ir_value shift);
ir_value rj_is_not_one(ir_builder *b, ir_value factor);

/* A block is blank if all of its elements are 0. Its squares add up to 0, as do those of tiny
 * elements, but it needs no second look. The sign tells them apart at no cost: with an FMA, a step
 * subtracts its square, which leaves +0 as it is, or turns it into -0 if the square underflows.
 * Closing negates the sum, so a blank block's total is -0. With weights, no block is blank. */
ir_value rj_add_square(const rj_tally_context *c, ir_value squares, ir_value x);
ir_value rj_close_squares(const rj_tally_context *c, ir_value squares);
ir_value rj_is_blank(ir_builder *b, ir_value squares, ir_value shift);
/* The scale of a block's state. A blank one gets that of tiny data, so that no merge shrinks those.
 */
ir_value rj_scale_of_squares(ir_builder *b, ir_value scale, ir_value squares, ir_value shift);

/* 1 / scale. */
ir_value rj_inverse_scale(ir_builder *b, ir_value scale);
/* value factor^power, for a power of 1 or 2. A NULL value stays NULL, and a NULL factor is 1. */
ir_value rj_rescale(ir_builder *b, ir_value value, ir_value factor, int power);

#endif
