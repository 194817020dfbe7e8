/* The table of tallies. Saved states hold these fields in this order, so rows may only be added. */
#include "shape/plan/tally.h"

#define REAL_SUM \
    {[RJ_SUM_HIGH] = RJ_STATE_F64, [RJ_SUM_LOW] = RJ_STATE_ERROR, [RJ_SUM_SCALE] = RJ_STATE_SCALE}
#define INTEGER_SUM {[RJ_INTEGER_LOW] = RJ_STATE_LOW_LIMB, [RJ_INTEGER_HIGH] = RJ_STATE_HIGH_LIMB}
#define ARG_EXTREME {[RJ_ARG_BEST] = RJ_STATE_VALUE, [RJ_ARG_RANK] = RJ_STATE_INDEX}

const rj_tally_row rj_tally_rows[RJ_TALLY_END] = {
    [RJ_TALLY_COUNT] = {"count", {RJ_STATE_LOW_LIMB}},
    [RJ_TALLY_SUM] = {"sum", REAL_SUM},
    [RJ_TALLY_ABS_SUM] = {"abs sum", REAL_SUM},
    [RJ_TALLY_SQUARE_SUM] = {"square sum", REAL_SUM},
    [RJ_TALLY_PRODUCT] =
        {"product",
         {[RJ_PRODUCT_FRACTION] = RJ_STATE_F64, [RJ_PRODUCT_EXPONENT] = RJ_STATE_EXPONENT}},
    [RJ_TALLY_INT_SUM] = {"integer sum", INTEGER_SUM},
    [RJ_TALLY_INT_ABS_SUM] = {"integer abs sum", INTEGER_SUM},
    [RJ_TALLY_INT_SQUARE_SUM] = {"integer square sum", INTEGER_SUM},
    [RJ_TALLY_INT_PRODUCT] = {"integer product", {RJ_STATE_WRAPPED}},
    [RJ_TALLY_NONZERO] = {"nonzero", {RJ_STATE_LOW_LIMB}},
    [RJ_TALLY_MOMENTS] = {"moments",
                          {[RJ_MOMENTS_SHIFT] = RJ_STATE_F64,
                           [RJ_MOMENTS_OFFSET] = RJ_STATE_F64,
                           [RJ_MOMENTS_SCALE] = RJ_STATE_SCALE,
                           [RJ_MOMENTS_COUNT] = RJ_STATE_F64,
                           [RJ_MOMENTS_M2] = RJ_STATE_F64,
                           [RJ_MOMENTS_M2_LOW] = RJ_STATE_ERROR}},
    [RJ_TALLY_MIN] = {"min", {RJ_STATE_VALUE}},
    [RJ_TALLY_MAX] = {"max", {RJ_STATE_VALUE}},
    [RJ_TALLY_ABS_MAX] = {"abs max", {RJ_STATE_VALUE}},
    [RJ_TALLY_ANY] = {"any", {RJ_STATE_FLAGS}},
    [RJ_TALLY_ALL] = {"all", {RJ_STATE_FLAGS}},
    [RJ_TALLY_ARGMIN] = {"argmin", ARG_EXTREME},
    [RJ_TALLY_ARGMAX] = {"argmax", ARG_EXTREME},
    [RJ_TALLY_EXP_SUM] = {"exp sum",
                          {[RJ_EXP_PEAK] = RJ_STATE_F64,
                           [RJ_EXP_REST] = RJ_STATE_F64,
                           [RJ_EXP_REST_LOW] = RJ_STATE_F64}},
    [RJ_TALLY_WEIGHT_SUM] = {"weight sum",
                             {[RJ_SUM_HIGH] = RJ_STATE_F64,
                              [RJ_SUM_LOW] = RJ_STATE_ERROR,
                              [RJ_SUM_SCALE] = RJ_STATE_WEIGHT_SCALE}},
    [RJ_TALLY_PEAK] = {"peak", {RJ_STATE_NONE}}, /* only ever a preview */
    [RJ_TALLY_PARTITION] = {"partition sum",
                            {[RJ_PARTITION_SUM] = RJ_STATE_F64,
                             [RJ_PARTITION_SUM_LOW] = RJ_STATE_F64,
                             [RJ_PARTITION_SHIFT] = RJ_STATE_F64,
                             [RJ_PARTITION_SCALE] = RJ_STATE_F64}},
};

int rj_tally_field_count(rj_tally tally) {
    int count = 0;
    while (count < RJ_MAX_FIELDS && rj_tally_rows[tally].fields[count] != RJ_STATE_NONE)
        count++;
    return count;
}
