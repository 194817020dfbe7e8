/* The table of methods. */
#include "shape/op/method.h"

const rj_method_row rj_method_rows[RJ_METHOD_END] = {
    [RJ_METHOD_LINEAR] = {"linear", 1, 1, RJ_BETWEEN_INTERPOLATE},
    [RJ_METHOD_LOWER] = {"lower", 1, 1, RJ_BETWEEN_DOWN},
    [RJ_METHOD_HIGHER] = {"higher", 1, 1, RJ_BETWEEN_UP},
    [RJ_METHOD_MIDPOINT] = {"midpoint", 1, 1, RJ_BETWEEN_HALFWAY},
    [RJ_METHOD_NEAREST] = {"nearest", 1, 1, RJ_BETWEEN_NEAREST},
    [RJ_METHOD_INVERTED_CDF] = {"inverted_cdf", 0, 1, RJ_BETWEEN_UP},
    [RJ_METHOD_AVERAGED_INVERTED_CDF] = {"averaged_inverted_cdf", 0, 1, RJ_BETWEEN_UP_OR_HALFWAY},
    [RJ_METHOD_CLOSEST_OBSERVATION] = {"closest_observation", -0.5, 1.5, RJ_BETWEEN_UP_TO_ODD},
    [RJ_METHOD_INTERPOLATED_INVERTED_CDF] = {"interpolated_inverted_cdf", 0, 1,
                                             RJ_BETWEEN_INTERPOLATE},
    [RJ_METHOD_HAZEN] = {"hazen", 0.5, 0.5, RJ_BETWEEN_INTERPOLATE},
    [RJ_METHOD_WEIBULL] = {"weibull", 0, 0, RJ_BETWEEN_INTERPOLATE},
    [RJ_METHOD_MEDIAN_UNBIASED] = {"median_unbiased", 1.0 / 3, 1.0 / 3, RJ_BETWEEN_INTERPOLATE},
    [RJ_METHOD_NORMAL_UNBIASED] = {"normal_unbiased", 0.375, 0.375, RJ_BETWEEN_INTERPOLATE},
};

const char *rj_method_name(rj_method method) {
    return (unsigned)method < RJ_METHOD_END ? rj_method_rows[method].name : NULL;
}

const rj_quantiles *rj_quantiles_of(const rj_op *op) {
    static const rj_quantiles middle = RJ_QUANTILES(0.5);
    return op->kind == RJ_MEDIAN ? &middle : &op->q;
}
