/* Which builder emits each tally. */
#include "jit/tallies/tallies.h"

const rj_tally_builder *const rj_tally_builders[RJ_TALLY_END] = {
    [RJ_TALLY_COUNT] = &rj_integer_sum_builder,
    [RJ_TALLY_SUM] = &rj_real_sum_builder,
    [RJ_TALLY_ABS_SUM] = &rj_real_sum_builder,
    [RJ_TALLY_SQUARE_SUM] = &rj_real_sum_builder,
    [RJ_TALLY_PRODUCT] = &rj_product_builder,
    [RJ_TALLY_INT_SUM] = &rj_integer_sum_builder,
    [RJ_TALLY_INT_ABS_SUM] = &rj_integer_sum_builder,
    [RJ_TALLY_INT_SQUARE_SUM] = &rj_integer_sum_builder,
    [RJ_TALLY_INT_PRODUCT] = &rj_integer_product_builder,
    [RJ_TALLY_NONZERO] = &rj_integer_sum_builder,
    [RJ_TALLY_MOMENTS] = &rj_moments_builder,
    [RJ_TALLY_MIN] = &rj_extreme_builder,
    [RJ_TALLY_MAX] = &rj_extreme_builder,
    [RJ_TALLY_ABS_MAX] = &rj_extreme_builder,
    [RJ_TALLY_ANY] = &rj_any_all_builder,
    [RJ_TALLY_ALL] = &rj_any_all_builder,
    [RJ_TALLY_ARGMIN] = &rj_arg_extreme_builder,
    [RJ_TALLY_ARGMAX] = &rj_arg_extreme_builder,
    [RJ_TALLY_EXP_SUM] = &rj_exp_sum_builder,
    [RJ_TALLY_WEIGHT_SUM] = &rj_weight_sum_builder,
    [RJ_TALLY_PEAK] = &rj_peak_builder,
    [RJ_TALLY_PARTITION] = &rj_partition_builder,
};
