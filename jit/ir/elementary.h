/* exp and log as vector IR, and error-free sums and products. */
#ifndef RJ_JIT_IR_ELEMENTARY_H
#define RJ_JIT_IR_ELEMENTARY_H

#include "jit/ir/ir.h"

/* An unevaluated sum, whose `low` is far below its `high`. */
typedef struct {
    ir_value high;
    ir_value low;
} ir_pair;

/* Exact while nothing overflows. */
ir_pair ir_two_sum(ir_builder *b, ir_value x, ir_value y);
/* These keep what the high parts lose in the low one. */
ir_pair ir_add_to_pair(ir_builder *b, ir_pair x, ir_value y);
ir_pair ir_add_pairs(ir_builder *b, ir_pair x, ir_pair y);
/* Of f64s, exact while the operands and the product lie between 2^-500 and 2^500, or are 0. */
ir_pair ir_two_product(ir_builder *b, ir_value x, ir_value y);
/* Compares two results of those, exactly. */
ir_value ir_pair_less(ir_builder *b, ir_pair x, ir_pair y);

/* x 2^exponent, for an f64 and an i64. One power of two cannot reach a subnormal or inf, so there
 * are `steps` of them, which reach that many times 1022. */
ir_value ir_times_power_of_two(ir_builder *b, ir_value x, ir_value exponent, int steps);
/* The exponent of a normal f64 that is positive, as an i64. */
ir_value ir_exponent_of(ir_builder *b, ir_value x);

/* exp(x) 2^bias, in the type of x (f32 or f64), as the exact product of a fraction near 1 and a
 * power of two. The caller keeps x at most 0, and the power in the normal range. The fraction is 1
 * for an x of 0. It has `digits` of 13 or 24 in f32, and 53 in f64. In units of 2^-digits of the
 * result, it errs by at most 3.5 + |x| / 4, or without an FMA by 4 + 1.25 |x|. */
typedef struct {
    ir_value fraction;
    ir_value power;
} ir_exp_factors;
ir_exp_factors ir_exp_scaled(ir_builder *b, ir_value x, int bias, int digits);

/* The same for 2^(x rate + bias), where the product keeps the digits of both parts of the rate. It
 * errs by at most 3.5 units, or without an FMA by 4.5. The caller keeps the exponent from passing
 * the normal range by more than one step; at one step below it, the power is 0. */
ir_exp_factors ir_exp2_of_product(ir_builder *b, ir_value x, ir_pair rate, int bias, int digits);

/* Adds such a term by Dekker's fast two-sum, without multiplying it out first. That is exact while
 * the term is no larger than the sum. */
ir_pair ir_add_exp_to_pair(ir_builder *b, ir_pair sum, ir_exp_factors term);

/* exp(x) = (1 + excess) powers[0] powers[1], for an f64 in [-1400, 0]. The powers of two are kept
 * apart so that each is normal. `excess` is good to 1.5 of its own ulp plus 2^-92 |x|, and is 0
 * for 0. */
typedef struct {
    ir_value excess;
    ir_value powers[2];
} ir_exp_parts;

ir_exp_parts ir_exp_in_parts(ir_builder *b, ir_value x);
/* A pair times such an exp. It adds its product with the excess, so the error is in proportion to
 * the exponent, and many small steps lose no more than one large one. */
ir_pair ir_shrink_pair(ir_builder *b, ir_pair x, ir_exp_parts factor);

/* log(x / scale) of an f64, where `scale` is NULL or a power of two that is a normal f64; the
 * quotient need not be in range. It takes subnormals, and gives -inf for 0, NaN for a negative or
 * NaN, and inf for inf. With `digits` 53 it is within 1 ulp; with 24, within 2^-28 of the result.
 */
ir_value ir_log(ir_builder *b, ir_value x, ir_value scale, int digits);
/* The same of an f32, within 2^-13 of the result: enough for f16 and bf16. */
enum { IR_COARSE_LOG_DIGITS = 13 };
ir_value ir_coarse_log(ir_builder *b, ir_value x, ir_value scale);
/* log(1 + x) of a finite f64 that is not negative, to the same accuracy. */
ir_value ir_log1p(ir_builder *b, ir_value x, int digits);

#endif
