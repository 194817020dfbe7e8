/* The methods of a quantile. Each puts q at a place among the n sorted elements, where 0 is the
 * first, and then has a rule for a place that lies between two of them. */
#ifndef RJ_SHAPE_OP_METHOD_H
#define RJ_SHAPE_OP_METHOD_H

#include "redjit_shape.h"

enum { RJ_METHOD_END = RJ_METHOD_NORMAL_UNBIASED + 1 };

typedef enum {
    RJ_BETWEEN_INTERPOLATE,
    RJ_BETWEEN_HALFWAY,       /* but on an element, that element */
    RJ_BETWEEN_UP_OR_HALFWAY, /* the upper; but on an element, halfway to the next */
    /* These give an element. */
    RJ_BETWEEN_DOWN,
    RJ_BETWEEN_UP,
    RJ_BETWEEN_NEAREST,  /* of two that are as near, the one at the even place */
    RJ_BETWEEN_UP_TO_ODD /* the upper; but on an element at an even place, the next */
} rj_between;

/* The place is n q + alpha + q (1 - alpha - beta) - 1, as in Hyndman and Fan (1996). */
typedef struct {
    const char *name;
    double alpha;
    double beta;
    rj_between between;
} rj_method_row;

extern const rj_method_row rj_method_rows[RJ_METHOD_END];

static inline bool rj_gives_element(rj_method method) {
    return rj_method_rows[method].between >= RJ_BETWEEN_DOWN;
}

/* What a median or a quantile asks for. */
const rj_quantiles *rj_quantiles_of(const rj_op *op);

#endif
