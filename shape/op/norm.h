/* The normalisations. Each reduces a slice to one statistic, and then rescales the slice's own
 * elements by it. jit/normalize/formulas.c has the formula of each row. */
#ifndef RJ_SHAPE_OP_NORM_H
#define RJ_SHAPE_OP_NORM_H

#include "redjit_shape.h"

typedef enum {
    RJ_NORM_NONE,
    RJ_NORM_LAYER,
    RJ_NORM_RMS,
    RJ_NORM_L2,
    RJ_NORM_L1,
    RJ_NORM_SOFTMAX,
    RJ_NORM_LOG_SOFTMAX,
    RJ_NORM_END
} rj_norm;

enum { RJ_MAX_NORM_STATS = 2 };

typedef struct {
    const char *name;
    rj_stat stat;     /* whose tally it keeps */
    bool uses_count;  /* even if that statistic does not */
    double parameter; /* the default of its eps, or of its scale */
    double masked;    /* the result of an element that is masked out */
    bool takes_weights;
    bool takes_bias;
    const char *stat_names[RJ_MAX_NORM_STATS]; /* of the outputs that with_stats adds */
} rj_norm_row;

extern const rj_norm_row rj_norm_rows[RJ_NORM_END];

/* RJ_NORM_NONE for an op of another kind. */
rj_norm rj_norm_of(const rj_op *op);

static inline int rj_norm_stat_count(rj_norm norm) {
    int count = 0;
    while (count < RJ_MAX_NORM_STATS && rj_norm_rows[norm].stat_names[count])
        count++;
    return count;
}

/* Whether it adds up exponentials, and so has a scale and no eps. */
static inline bool rj_is_softmax(rj_norm norm) {
    return norm == RJ_NORM_SOFTMAX || norm == RJ_NORM_LOG_SOFTMAX;
}

#endif
