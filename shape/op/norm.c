/* The table of normalisations. */
#include "shape/op/norm.h"

#include <math.h>

const rj_norm_row rj_norm_rows[RJ_NORM_END] = {
    [RJ_NORM_LAYER] = {"layer_norm", RJ_VAR, .parameter = 1e-5, .takes_weights = true,
                       .takes_bias = true, .stat_names = {"mean", "inverse_std"}},
    [RJ_NORM_RMS] = {"rms_norm", RJ_L2, .uses_count = true, .parameter = 1e-6,
                     .takes_weights = true, .stat_names = {"inverse_rms"}},
    [RJ_NORM_L2] = {"normalize", RJ_L2, .parameter = 1e-12, .stat_names = {"length"}},
    [RJ_NORM_L1] = {"normalize_l1", RJ_L1, .parameter = 1e-12, .stat_names = {"length"}},
    [RJ_NORM_SOFTMAX] = {"softmax", RJ_LOGSUMEXP, .parameter = 1},
    [RJ_NORM_LOG_SOFTMAX] = {"log_softmax", RJ_LOGSUMEXP, .parameter = 1, .masked = -INFINITY},
};

rj_norm rj_norm_of(const rj_op *op) {
    switch (op->kind) {
    case RJ_LAYER_NORM:
        return RJ_NORM_LAYER;
    case RJ_RMS_NORM:
        return RJ_NORM_RMS;
    case RJ_NORMALIZE:
        return op->p.value == 1 ? RJ_NORM_L1 : RJ_NORM_L2;
    case RJ_SOFTMAX:
        return RJ_NORM_SOFTMAX;
    case RJ_LOG_SOFTMAX:
        return RJ_NORM_LOG_SOFTMAX;
    default:
        return RJ_NORM_NONE;
    }
}
