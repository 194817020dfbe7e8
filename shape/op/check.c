/* Checks that each field of an op or a tensor holds a value of its type. */
#include "shape/op/check.h"

#include "shape/base/dtype.h"
#include "shape/base/error.h"
#include "shape/base/list.h"
#include "shape/op/attribute.h"
#include "shape/op/dialect.h"
#include "shape/op/stat.h"
#include "shape/op/time_type.h"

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

static rj_status check_dtype(const char *name, rj_dtype dtype) {
    if ((unsigned)dtype >= RJ_DTYPE_END)
        return rj_fail(RJ_ERROR_TYPE, "%s is %d, which is no type", name, (int)dtype);
    return RJ_OK;
}

static rj_status check_flag(const char *name, rj_flag flag) {
    if ((unsigned)flag > RJ_NO)
        return rj_fail(RJ_ERROR_ARGUMENT, "%s is %d, but must be RJ_UNSET, RJ_YES or RJ_NO", name,
                       (int)flag);
    return RJ_OK;
}

static inline rj_status check_real(const char *name, bool set, double value) {
    if (!set && value != 0)
        return rj_fail(RJ_ERROR_ARGUMENT, "%s holds %g, but its `set` is false", name, value);
    if (set && !isfinite(value))
        return rj_fail(RJ_ERROR_ARGUMENT, "%s is %g, but must be finite", name, value);
    return RJ_OK;
}

static rj_status check_quantiles(const char *name, const rj_quantiles *q) {
    if (q->count < 0 || q->count > RJ_MAX_OUTPUTS)
        return rj_fail(RJ_ERROR_ARGUMENT, "%s has a count of %d, but holds 0 to %d values", name,
                       q->count, RJ_MAX_OUTPUTS);
    for (int i = 0; i < q->count; i++)
        RJ_TRY(check_real(name, true, q->at[i]));
    return RJ_OK;
}

static rj_status check_method(rj_method method) {
    if (!rj_method_name(method))
        return rj_fail(RJ_ERROR_ARGUMENT, "method is %d, which is no method", (int)method);
    return RJ_OK;
}

static inline rj_status check_quantization(const char *name, const rj_quantization *side) {
    if (side->set && !isfinite(side->scale))
        return rj_fail(RJ_ERROR_ARGUMENT, "%s has a scale of %g, which must be finite", name,
                       side->scale);
    if (!side->set && (side->scale != 0 || side->zero_point != 0))
        return rj_fail(RJ_ERROR_ARGUMENT,
                       "%s holds scale %g and zero point %d, but its `set` is false", name,
                       side->scale, side->zero_point);
    return RJ_OK;
}

static inline rj_status check_number(const char *name, const rj_number *number) {
    const rj_dtype dtype = number->dtype;
    const bool is_whole = dtype == RJ_I64 || dtype == RJ_U64;
    if ((dtype == RJ_F64 || number->real == 0) && (is_whole || number->whole == 0) &&
        (is_whole || dtype == RJ_F64 || dtype == RJ_DTYPE_UNSET))
        return RJ_OK;
    return rj_fail(RJ_ERROR_ARGUMENT,
                   "%s has dtype %d, which does not suit its fields: make it with RJ_FLOAT, "
                   "RJ_SIGNED or RJ_UNSIGNED",
                   name, (int)dtype);
}

RJ_FOLDED rj_status check_value(rj_attribute attribute, const rj_op *op) {
    /* A bare "shape" would be taken for the input's. */
    const char *name =
        attribute == RJ_ATTRIBUTE_SHAPE ? "op.shape" : rj_attribute_rows[attribute].name;
    const void *value = rj_attribute_in(attribute, op);
    const bool set = rj_attribute_is_set(attribute, op);
    switch (rj_attribute_rows[attribute].type) {
    case RJ_VALUE_DIALECT:
        return set ? rj_check_dialect(*(const rj_dialect *)value) : RJ_OK;
    case RJ_VALUE_DTYPE:
        return check_dtype(name, *(const rj_dtype *)value);
    case RJ_VALUE_METHOD:
        return set ? check_method(*(const rj_method *)value) : RJ_OK;
    case RJ_VALUE_FLAG:
        return check_flag(name, *(const rj_flag *)value);
    case RJ_VALUE_REAL:
        return check_real(name, set, ((const rj_real *)value)->value);
    case RJ_VALUE_QUANTILES:
        return set ? check_quantiles(name, value) : RJ_OK;
    case RJ_VALUE_FACTOR:
        return check_real(name, set, *(const double *)value);
    case RJ_VALUE_LIST:
    case RJ_VALUE_AXES:
        return ((const rj_list *)value)->count ? rj_list_check(name, value) : RJ_OK;
    case RJ_VALUE_QUANTIZATION:
        return check_quantization(name, value);
    case RJ_VALUE_NUMBER:
        return check_number(name, value);
    case RJ_VALUE_TIME_TYPE:
        return set ? rj_check_time_type(value) : RJ_OK;
    case RJ_VALUE_BOOL:
    case RJ_VALUE_LABEL: /* it changes no result, so only the code that shows it checks it */
        break;
    }
    return RJ_OK;
}

rj_status rj_check_op(const rj_op *op) {
    if ((unsigned)op->kind >= RJ_KIND_END)
        return rj_fail(RJ_ERROR_ARGUMENT, "kind is %d, which is no kind of op", (int)op->kind);
    if (rj_reserved_bits(op))
        return rj_fail(RJ_ERROR_ARGUMENT,
                       "the op's reserved bytes hold %#x, but must be 0: make it with RJ_OP",
                       rj_reserved_bits(op));
    RJ_TRY(rj_check_stats(&op->stats));
#define CHECK(id, ...) RJ_TRY(check_value(RJ_ATTRIBUTE_##id, op));
    RJ_EACH_ATTRIBUTE(CHECK)
    return RJ_OK;
}

rj_status rj_check_input(const rj_tensor *input, int64_t *elements) {
    const int bytes = (int)rj_dtype_size(input->dtype);
    if (bytes == 0)
        return rj_fail(RJ_ERROR_TYPE, "the input's dtype is %d, which is no type",
                       (int)input->dtype);
    if ((unsigned)input->format > RJ_NHWC)
        return rj_fail(RJ_ERROR_ARGUMENT, "the input's format is %d, which is no format",
                       (int)input->format);
    if (input->reserved)
        return rj_fail(RJ_ERROR_ARGUMENT,
                       "the input's reserved bytes hold %#x, but must be 0: make it with RJ_TENSOR",
                       input->reserved);
    RJ_TRY(rj_list_check_shape("shape", &input->shape));
    RJ_TRY(rj_list_check("strides", &input->strides));
    RJ_TRY(rj_count_elements("shape", &input->shape, bytes, elements));
    if (!input->strides.set)
        return RJ_OK;
    return rj_check_strides("strides", &input->strides, &input->shape, *elements,
                            input->strides_in_bytes ? 1 : bytes);
}
