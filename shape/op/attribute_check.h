/* Which attributes an op sets, and whether its kind and its dialect take them. */
#ifndef RJ_SHAPE_OP_ATTRIBUTE_CHECK_H
#define RJ_SHAPE_OP_ATTRIBUTE_CHECK_H

#include "redjit_shape.h"

typedef enum {
    RJ_ATTRIBUTE_STATS,
    RJ_ATTRIBUTE_AXES,
    RJ_ATTRIBUTE_KEEPDIMS,
    RJ_ATTRIBUTE_CORRECTION,
    RJ_ATTRIBUTE_SKIP_NAN,
    RJ_ATTRIBUTE_LAST_INDEX,
    RJ_ATTRIBUTE_QUANTIZATION,
    RJ_ATTRIBUTE_MULTIPLES,
    RJ_ATTRIBUTE_SHAPE,
    RJ_ATTRIBUTE_NOOP_WITH_EMPTY_AXES, /* from here on, only some dialects take each */
    RJ_ATTRIBUTE_REDUCE_TO_END,
    RJ_ATTRIBUTE_COEFF,
    RJ_ATTRIBUTE_CONTEXT_AXES,
    RJ_ATTRIBUTE_END
} rj_attribute;

#define RJ_ATTRIBUTE_BIT(name) (1U << RJ_ATTRIBUTE_##name)
#define RJ_DIALECT_ATTRIBUTES (RJ_ATTRIBUTE_BIT(END) - RJ_ATTRIBUTE_BIT(NOOP_WITH_EMPTY_AXES))

/* For an op whose enums and lists are checked. */
rj_status rj_check_attributes(const rj_op *op);

#endif
