/* A dialect is one framework's defaults and edge cases. Nothing after inference sees it. */
#ifndef RJ_SHAPE_DIALECT_H
#define RJ_SHAPE_DIALECT_H

#include "redjit_shape.h"

typedef struct {
    const char *name;
    bool keepdims;     /* when the op leaves it unset */
    double correction; /* likewise */
    bool wraps_negative_axes;
    bool merges_repeated_axes;
    bool zero_without_spread; /* var is 0 once the correction reaches the count */
    rj_dtype bool_total;      /* result types of sums and means of integers */
    rj_dtype signed_total;
    rj_dtype unsigned_total;
    rj_dtype integer_real;
} rj_dialect_row;

const rj_dialect_row *rj_dialect_of(const rj_op *op);

#endif
