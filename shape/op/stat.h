/* What each statistic is called, what type it gives, and which tally a kernel keeps for it. */
#ifndef RJ_SHAPE_OP_STAT_H
#define RJ_SHAPE_OP_STAT_H

#include "redjit_shape.h"

enum { RJ_STAT_END = RJ_WEIGHT_SUM + 1 };

/* How a statistic's result type follows from the input's. Floats keep their type in the first
 * four. */
typedef enum {
    RJ_RESULT_ELEMENT,   /* the input's type */
    RJ_RESULT_MAGNITUDE, /* the unsigned type of the input's width, which holds |INT_MIN| */
    RJ_RESULT_TOTAL,     /* the dialect's type for an integer sum */
    RJ_RESULT_REAL,      /* the dialect's type for an integer mean */
    RJ_RESULT_INDEX,
    RJ_RESULT_COUNT,
    RJ_RESULT_TRUTH
} rj_result_rule;

/* What a kernel keeps while it reads. Statistics that name the same tally share it. */
typedef enum {
    RJ_TALLY_NONE,
    RJ_TALLY_COUNT,
    RJ_TALLY_SUM,
    RJ_TALLY_ABS_SUM,
    RJ_TALLY_SQUARE_SUM,
    RJ_TALLY_PRODUCT,
    RJ_TALLY_INT_SUM,
    RJ_TALLY_INT_ABS_SUM,
    RJ_TALLY_INT_SQUARE_SUM,
    RJ_TALLY_INT_PRODUCT,
    RJ_TALLY_NONZERO,
    RJ_TALLY_MOMENTS,
    RJ_TALLY_MIN,
    RJ_TALLY_MAX,
    RJ_TALLY_ABS_MAX,
    RJ_TALLY_ANY,
    RJ_TALLY_ALL,
    RJ_TALLY_ARGMIN,
    RJ_TALLY_ARGMAX,
    RJ_TALLY_EXP_SUM,
    RJ_TALLY_WEIGHT_SUM,
    RJ_TALLY_PEAK,
    RJ_TALLY_PARTITION,
    RJ_TALLY_END
} rj_tally;

typedef struct {
    const char *name;
    rj_result_rule result;
    rj_tally of_floats;
    rj_tally of_integers;       /* integer input, float result */
    rj_tally of_integers_exact; /* integer input, integer result */
    bool uses_count;            /* or with weights, their sum */
    bool uses_correction;
    bool needs_element; /* has no value of its own for an empty slice */
    bool takes_weights;
    bool takes_initial;
    bool takes_times;
} rj_stat_row;

extern const rj_stat_row rj_stat_rows[RJ_STAT_END];

#endif
