/* The builders, and how to read each one's state. */
#ifndef RJ_JIT_TALLIES_TALLIES_H
#define RJ_JIT_TALLIES_TALLIES_H

#include "jit/tallies/tally.h"

extern const rj_tally_builder *const rj_tally_builders[RJ_TALLY_END];

/* A float that has been multiplied by `scale`, a power of two, or by its square. NULL stands for
 * 1. */
typedef struct {
    ir_value value;
    ir_value scale;
} rj_scaled;

extern const rj_tally_builder rj_real_sum_builder;
rj_scaled rj_real_sum(const rj_tally_context *c, rj_fields state);

/* rj_real_sum reads its state too. */
extern const rj_tally_builder rj_weight_sum_builder;

extern const rj_tally_builder rj_integer_sum_builder;
/* The sum's low 32 or 64 bits. */
ir_value rj_integer_sum_low(rj_fields state);
/* The whole of an exact sum, as a float of `bits`. */
ir_value rj_integer_sum_real(const rj_tally_context *c, rj_tally tally, rj_fields state, int bits);
/* The values that each output has used in a block, or their weight, as a float of `bits`. */
ir_value rj_block_count(const rj_tally_context *c, const rj_block *block, int bits);

extern const rj_tally_builder rj_moments_builder;
/* M2: the sum of squared distances from the mean. */
rj_scaled rj_moments_m2(const rj_tally_context *c, rj_fields state);

extern const rj_tally_builder rj_product_builder;
/* The product as an f64, rounded once. */
ir_value rj_product_value(const rj_tally_context *c, rj_fields state);
/* The state with one more factor, an f64. */
rj_fields rj_product_times(const rj_tally_context *c, rj_fields state, ir_value factor);
/* An f64 that is 0 only if a factor was. */
ir_value rj_product_fraction(rj_fields state);

/* Its state is the product. */
extern const rj_tally_builder rj_integer_product_builder;

extern const rj_tally_builder rj_extreme_builder;
/* As ir_decode gives it. */
ir_value rj_extreme_value(const rj_tally_context *c, rj_fields state);
/* Times that order so that NaT wins a maximum too, unless it is skipped. */
ir_value rj_time_key_of(const rj_tally_context *c, ir_value elements, bool for_max);
/* What an extreme begins with: the number or key that loses to every other. */
ir_value rj_weakest(const rj_tally_context *c, bool of_max);

extern const rj_tally_builder rj_any_all_builder;
ir_value rj_any_all_truth(const rj_tally_context *c, rj_fields state);

extern const rj_tally_builder rj_arg_extreme_builder;
ir_value rj_arg_extreme_index(const rj_tally_context *c, rj_fields state);

extern const rj_tally_builder rj_exp_sum_builder;
ir_value rj_exp_sum_log(const rj_tally_context *c, rj_fields state);

extern const rj_tally_builder rj_peak_builder;
extern const rj_tally_builder rj_partition_builder;
/* `scale` is an f64. */
rj_exp_rate rj_exp_rate_of(ir_builder *b, const rj_numerics *numerics, ir_value scale);
/* The elements as floats, with the sign of the scale. */
ir_value rj_logits(const rj_tally_context *c, ir_value elements);
/* What the sample adds to a state with this shift, which has the type of the lanes. */
ir_value rj_partition_term(const rj_tally_context *c, ir_value shift, rj_sample sample);
/* For a log_softmax: the log of the sum of exp(scale (x - shift)), as an f64. It is NaN unless the
 * peak is finite and no element is NaN. */
ir_value rj_partition_log(const rj_tally_context *c, rj_fields state);

#endif
