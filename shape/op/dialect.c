/* The dialects' rules, which docs/dialects.md gives in words. */
#include "shape/op/dialect.h"

#include "shape/base/error.h"
#include "shape/op/attribute.h"

#define BIT RJ_ATTRIBUTE_BIT

const rj_dialect_row rj_dialect_rows[RJ_DIALECT_END] = {
    [RJ_NUMPY] = {.name = "numpy",
                  .empty_axes = RJ_EMPTY_IS_NONE,
                  .wraps_negative_axes = true,
                  .integer_total = RJ_TOTAL_WIDE,
                  .integer_real = RJ_F64,
                  .few_multiples = RJ_PAD_IN_FRONT,
                  .tile_adds_axes = true},
    [RJ_TORCH] = {.name = "torch",
                  .empty_axes = RJ_EMPTY_IS_ALL_BUT_FOR_TRUTH,
                  .wraps_negative_axes = true,
                  .scalar_has_axis = true,
                  .correction = 1,
                  .integer_total = RJ_TOTAL_I64,
                  .real_must_be_asked = true,
                  .integer_exceptions = {[RJ_LOGSUMEXP] = RJ_F32},
                  .truth_keeps_u8 = true,
                  .sum_to_shape_widens = true,
                  .weights_give_axes = true,
                  .rms_eps_is_of_type = true,
                  .median_is_lower = true,
                  .few_multiples = RJ_PAD_IN_FRONT,
                  .tile_adds_axes = true,
                  .minus_one_keeps_extent = true},
    [RJ_ONNX] = {.name = "onnx",
                 .own_attributes = BIT(NOOP_WITH_EMPTY_AXES) | BIT(REDUCE_TO_END),
                 .empty_axes = RJ_EMPTY_IS_ALL,
                 .merges_repeated_axes = true,
                 .wraps_negative_axes = true,
                 .indexes_first_axis = true,
                 .pools_to_end = true,
                 .keepdims = true,
                 .has_empty_extremes = true,
                 .broadcasts_both_ways = true},
    [RJ_TENSORFLOW] = {.name = "tensorflow",
                       .empty_axes = RJ_EMPTY_IS_NONE,
                       .wraps_negative_axes = true,
                       .indexes_first_axis = true,
                       .has_empty_extremes = true},
    [RJ_MINDSPORE] = {.name = "mindspore",
                      .own_attributes = BIT(REDUCE_TO_END) | BIT(COEFF),
                      .empty_axes = RJ_EMPTY_IS_ALL,
                      .merges_repeated_axes = true,
                      .wraps_negative_axes = true,
                      .few_multiples = RJ_PAD_BEHIND,
                      .minus_one_keeps_extent = true},
    [RJ_ND4J] =
        {.name = "nd4j",
         .own_attributes = BIT(CONTEXT_AXES),
         .empty_axes = RJ_EMPTY_IS_ALL,
         .merges_repeated_axes = true,
         .wraps_negative_axes = true,
         .has_all_axes_mark = true,
         .second_input_wins = true,
         .full_multiples_win = true,
         .casts_second_input = true,
         .has_empty_extremes = true,
         .zero_without_freedom = true,
         .integer_real = RJ_F32,
         .integer_exceptions = {[RJ_L1] = RJ_F32, [RJ_SUM_SQUARE] = RJ_F32, [RJ_ABS_MAX] = RJ_F32},
         .refuses_zero_multiple = true},
    [RJ_MIR] = {.name = "mir",
                .empty_axes = RJ_EMPTY_IS_NONE,
                .merges_repeated_axes = true,
                .wraps_negative_axes = true,
                .lacks_tile = true,
                .broadcasts_both_ways = true},
};

const char *rj_dialect_name(rj_dialect dialect) {
    return (unsigned)dialect < RJ_DIALECT_END ? rj_dialect_rows[dialect].name : NULL;
}

rj_status rj_check_dialect(rj_dialect dialect) {
    if ((unsigned)dialect >= RJ_DIALECT_END)
        return rj_fail(RJ_ERROR_ARGUMENT, "dialect is %d, which is no dialect", (int)dialect);
    return RJ_OK;
}

const char *rj_edition_name(rj_edition edition) {
    return edition == RJ_EDITION_1_0 ? "1.0" : "1.1";
}

rj_status rj_check_edition(rj_edition edition) {
    if (edition < RJ_EDITION_1_0 || edition > RJ_EDITION_LATEST)
        return rj_fail(RJ_ERROR_ARGUMENT,
                       "the dialects' rules are of edition %u, but redjit %s knows %d to %d",
                       (unsigned)edition, RJ_VERSION, RJ_EDITION_1_0, RJ_EDITION_LATEST);
    return RJ_OK;
}
