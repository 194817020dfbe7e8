/* The table of statistics. */
#include "shape/op/stat.h"

#define TALLIES(floats, integers, exact)                                \
    .of_floats = RJ_TALLY_##floats, .of_integers = RJ_TALLY_##integers, \
    .of_integers_exact = RJ_TALLY_##exact
#define TALLY(tally) TALLIES(tally, tally, tally)

const rj_stat_row rj_stat_rows[RJ_STAT_END] = {
    [RJ_SUM] = {"sum", RJ_RESULT_TOTAL, TALLIES(SUM, INT_SUM, INT_SUM)},
    [RJ_PROD] = {"prod", RJ_RESULT_TOTAL, TALLIES(PRODUCT, PRODUCT, INT_PRODUCT)},
    [RJ_MEAN] = {"mean", RJ_RESULT_REAL, TALLIES(SUM, INT_SUM, INT_SUM), .uses_count = true},
    [RJ_VAR] = {"var", RJ_RESULT_REAL, TALLY(MOMENTS), .uses_count = true, .uses_correction = true},
    [RJ_STD] = {"std", RJ_RESULT_REAL, TALLY(MOMENTS), .uses_count = true, .uses_correction = true},
    [RJ_MIN] = {"min", RJ_RESULT_ELEMENT, TALLY(MIN), .needs_element = true},
    [RJ_MAX] = {"max", RJ_RESULT_ELEMENT, TALLY(MAX), .needs_element = true},
    [RJ_ARGMIN] = {"argmin", RJ_RESULT_INDEX, TALLY(ARGMIN), .needs_element = true},
    [RJ_ARGMAX] = {"argmax", RJ_RESULT_INDEX, TALLY(ARGMAX), .needs_element = true},
    [RJ_ANY] = {"any", RJ_RESULT_TRUTH, TALLY(ANY)},
    [RJ_ALL] = {"all", RJ_RESULT_TRUTH, TALLY(ALL)},
    [RJ_COUNT] = {"count", RJ_RESULT_COUNT, TALLY(NONE), .uses_count = true},
    [RJ_COUNT_NONZERO] = {"count_nonzero", RJ_RESULT_COUNT, TALLY(NONZERO)},
    [RJ_L1] = {"l1", RJ_RESULT_TOTAL, TALLIES(ABS_SUM, INT_ABS_SUM, INT_ABS_SUM)},
    [RJ_L2] = {"l2", RJ_RESULT_REAL, TALLY(SQUARE_SUM)},
    [RJ_SUM_SQUARE] = {"sum_square", RJ_RESULT_TOTAL,
                       TALLIES(SQUARE_SUM, SQUARE_SUM, INT_SQUARE_SUM)},
    [RJ_ABS_MAX] = {"abs_max", RJ_RESULT_MAGNITUDE, TALLY(ABS_MAX), .needs_element = true},
    [RJ_LOG_SUM] = {"log_sum", RJ_RESULT_REAL, TALLIES(SUM, INT_SUM, INT_SUM)},
    [RJ_LOGSUMEXP] = {"logsumexp", RJ_RESULT_REAL, TALLY(EXP_SUM)},
};

const char *rj_stat_name(rj_stat stat) {
    return stat >= RJ_SUM && (unsigned)stat < RJ_STAT_END ? rj_stat_rows[stat].name : NULL;
}
