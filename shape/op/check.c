#include "shape/op/check.h"

#include "shape/base/dtype.h"
#include "shape/base/error.h"
#include "shape/base/list.h"
#include "shape/infer/kind.h"
#include "shape/op/stat.h"

#include <math.h>

_Static_assert(RJ_STAT_END <= 64, "a set of statistics is a 64-bit mask");

rj_status rj_check_stats(const rj_stats *stats) {
    if (stats->count < 0 || stats->count > RJ_MAX_OUTPUTS)
        return rj_fail(RJ_ERROR_ARGUMENT, "stats has a count of %d, but holds 0 to %d statistics",
                       stats->count, RJ_MAX_OUTPUTS);
    uint64_t seen = 0;
    for (int i = 0; i < stats->count; i++) {
        const rj_stat stat = stats->at[i];
        if (!rj_stat_name(stat))
            return rj_fail(RJ_ERROR_ARGUMENT, "stats[%d] is %d, which is no statistic", i,
                           (int)stat);
        if (seen >> stat & 1)
            return rj_fail(RJ_ERROR_ARGUMENT, "the statistic %s is repeated in stats",
                           rj_stat_name(stat));
        seen |= UINT64_C(1) << stat;
    }
    return RJ_OK;
}

static rj_status check_enums(const rj_op *op) {
    if ((unsigned)op->kind >= RJ_KIND_END)
        return rj_fail(RJ_ERROR_ARGUMENT, "kind is %d, which is no kind of op", (int)op->kind);
    if ((unsigned)op->keepdims > RJ_NO)
        return rj_fail(RJ_ERROR_ARGUMENT, "keepdims is %d, but must be RJ_UNSET, RJ_YES or RJ_NO",
                       (int)op->keepdims);
    if ((unsigned)op->out_dtype >= RJ_DTYPE_END)
        return rj_fail(RJ_ERROR_TYPE, "out_dtype is %d, which is no type", (int)op->out_dtype);
    return rj_check_dialect(op->dialect);
}

static rj_status check_correction(const rj_real *correction) {
    if (!correction->set && correction->value != 0)
        return rj_fail(RJ_ERROR_ARGUMENT, "correction holds %g, but its `set` is false",
                       correction->value);
    if (!isfinite(correction->value))
        return rj_fail(RJ_ERROR_ARGUMENT, "correction is %g, but must be finite",
                       correction->value);
    return RJ_OK;
}

static rj_status check_quantization(const char *name, const rj_quantization *side,
                                    const rj_quantization *other_side) {
    if (side->set && !(isfinite(side->scale) && side->scale > 0))
        return rj_fail(RJ_ERROR_ARGUMENT, "%s has a scale of %g, which must be finite and positive",
                       name, side->scale);
    if (!side->set && (side->scale != 0 || side->zero_point != 0))
        return rj_fail(RJ_ERROR_ARGUMENT,
                       "%s holds scale %g and zero point %d, but its `set` is false", name,
                       side->scale, side->zero_point);
    if (!side->set && other_side->set)
        return rj_fail(RJ_ERROR_ARGUMENT, "%s is unset, but a quantised mean needs both sides",
                       name);
    return RJ_OK;
}

static rj_status check_lists(const rj_op *op) {
    RJ_TRY(rj_check_stats(&op->stats));
    RJ_TRY(rj_list_check("axes", &op->axes));
    RJ_TRY(rj_list_check("context_axes", &op->context_axes));
    RJ_TRY(rj_list_check_extents("multiples", &op->multiples));
    if (op->kind == RJ_BROADCAST) /* its dialect may give -1 a meaning */
        return rj_list_check("op.shape", &op->shape);
    return rj_list_check_extents("op.shape", &op->shape);
}

static rj_status check_numbers(const rj_op *op) {
    if (!isfinite(op->coeff))
        return rj_fail(RJ_ERROR_ARGUMENT, "coeff is %g, but must be finite", op->coeff);
    RJ_TRY(check_correction(&op->correction));
    RJ_TRY(check_quantization("in_quantization", &op->in_quantization, &op->out_quantization));
    return check_quantization("out_quantization", &op->out_quantization, &op->in_quantization);
}

rj_status rj_check_op(const rj_op *op) {
    RJ_TRY(rj_check_size("op", op->size, sizeof *op));
    RJ_TRY(check_enums(op));
    RJ_TRY(check_lists(op));
    return check_numbers(op);
}

rj_status rj_check_input(const rj_tensor *input, int64_t *elements) {
    RJ_TRY(rj_check_size("the input", input->size, sizeof *input));
    const int bytes = (int)rj_dtype_size(input->dtype);
    if (bytes == 0)
        return rj_fail(RJ_ERROR_TYPE, "the input's dtype is %d, which is no type",
                       (int)input->dtype);
    if ((unsigned)input->format > RJ_NHWC)
        return rj_fail(RJ_ERROR_ARGUMENT, "the input's format is %d, which is no format",
                       (int)input->format);
    RJ_TRY(rj_list_check_shape("shape", &input->shape));
    RJ_TRY(rj_list_check("strides", &input->strides));
    RJ_TRY(rj_count_elements("shape", &input->shape, bytes, elements));
    if (!input->strides.set)
        return RJ_OK;
    return rj_check_strides("strides", &input->strides, &input->shape, *elements, bytes);
}
