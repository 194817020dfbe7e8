#include "shape/op/attribute.h"

#define FIELD(member, type) \
    {#member, RJ_FIELD_##type, offsetof(rj_op, member), sizeof((rj_op *)0)->member}

/* Saved text holds these names, so none may change. */
const rj_attribute_row rj_attribute_rows[RJ_FIELD_COUNT] = {
    FIELD(dialect, DIALECT),
    FIELD(axes, AXES),
    FIELD(keepdims, FLAG),
    FIELD(correction, REAL),
    FIELD(out_dtype, DTYPE),
    FIELD(skip_nan, BOOL),
    FIELD(last_index, BOOL),
    FIELD(in_quantization, QUANTIZATION),
    FIELD(out_quantization, QUANTIZATION),
    FIELD(multiples, LIST),
    FIELD(shape, LIST),
    FIELD(noop_with_empty_axes, BOOL),
    FIELD(reduce_to_end, BOOL),
    FIELD(coeff, FACTOR),
    FIELD(context_axes, AXES),
    FIELD(label, LABEL),
};

bool rj_attribute_is_set(const rj_attribute_row *field, const rj_op *op) {
    const void *value = rj_attribute_in(field, op);
    switch (field->type) {
    case RJ_FIELD_DIALECT:
        return *(const rj_dialect *)value != RJ_NUMPY;
    case RJ_FIELD_DTYPE:
        return *(const rj_dtype *)value != RJ_DTYPE_UNSET;
    case RJ_FIELD_BOOL:
        return *(const bool *)value;
    case RJ_FIELD_FLAG:
        return *(const rj_flag *)value != RJ_UNSET;
    case RJ_FIELD_REAL:
        return ((const rj_real *)value)->set;
    case RJ_FIELD_FACTOR:
        return *(const double *)value != 0;
    case RJ_FIELD_LIST:
    case RJ_FIELD_AXES:
        return ((const rj_list *)value)->set;
    case RJ_FIELD_QUANTIZATION:
        return ((const rj_quantization *)value)->set;
    case RJ_FIELD_LABEL:
        return *(const char *)value != '\0';
    }
    return false;
}
