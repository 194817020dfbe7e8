/* The table of statistics. */
#include "shape/op/stat.h"

#define TALLIES(floats, integers, exact)                                \
    .of_floats = RJ_TALLY_##floats, .of_integers = RJ_TALLY_##integers, \
    .of_integers_exact = RJ_TALLY_##exact
#define TALLY(tally) TALLIES(tally, tally, tally)

#define COUNT .uses_count = true
#define CORRECTION .uses_correction = true
#define ELEMENT .needs_element = true
#define WEIGHTS .takes_weights = true
#define INITIAL .takes_initial = true
#define TIMES .takes_times = true

const rj_stat_row rj_stat_rows[RJ_STAT_END] = {
    [RJ_SUM] = {"sum", RJ_RESULT_TOTAL, TALLIES(SUM, INT_SUM, INT_SUM), WEIGHTS, INITIAL, TIMES},
    [RJ_PROD] = {"prod", RJ_RESULT_TOTAL, TALLIES(PRODUCT, PRODUCT, INT_PRODUCT), INITIAL},
    [RJ_MEAN] = {"mean", RJ_RESULT_REAL, TALLIES(SUM, INT_SUM, INT_SUM), COUNT, WEIGHTS, TIMES},
    [RJ_VAR] = {"var", RJ_RESULT_REAL, TALLY(MOMENTS), COUNT, CORRECTION, WEIGHTS},
    [RJ_STD] = {"std", RJ_RESULT_REAL, TALLY(MOMENTS), COUNT, CORRECTION, WEIGHTS},
    [RJ_MIN] = {"min", RJ_RESULT_ELEMENT, TALLY(MIN), ELEMENT, INITIAL, TIMES},
    [RJ_MAX] = {"max", RJ_RESULT_ELEMENT, TALLY(MAX), ELEMENT, INITIAL, TIMES},
    [RJ_ARGMIN] = {"argmin", RJ_RESULT_INDEX, TALLY(ARGMIN), ELEMENT, TIMES},
    [RJ_ARGMAX] = {"argmax", RJ_RESULT_INDEX, TALLY(ARGMAX), ELEMENT, TIMES},
    [RJ_ANY] = {"any", RJ_RESULT_TRUTH, TALLY(ANY)},
    [RJ_ALL] = {"all", RJ_RESULT_TRUTH, TALLY(ALL)},
    [RJ_COUNT] = {"count", RJ_RESULT_COUNT, TALLY(NONE), COUNT, WEIGHTS, TIMES},
    [RJ_COUNT_NONZERO] = {"count_nonzero", RJ_RESULT_COUNT, TALLY(NONZERO)},
    [RJ_L1] = {"l1", RJ_RESULT_TOTAL, TALLIES(ABS_SUM, INT_ABS_SUM, INT_ABS_SUM), WEIGHTS},
    [RJ_L2] = {"l2", RJ_RESULT_REAL, TALLY(SQUARE_SUM), WEIGHTS},
    [RJ_SUM_SQUARE] = {"sum_square", RJ_RESULT_TOTAL,
                       TALLIES(SQUARE_SUM, SQUARE_SUM, INT_SQUARE_SUM), WEIGHTS},
    [RJ_ABS_MAX] = {"abs_max", RJ_RESULT_MAGNITUDE, TALLY(ABS_MAX), ELEMENT},
    [RJ_LOG_SUM] = {"log_sum", RJ_RESULT_REAL, TALLIES(SUM, INT_SUM, INT_SUM)},
    [RJ_LOGSUMEXP] = {"logsumexp", RJ_RESULT_REAL, TALLY(EXP_SUM)},
    [RJ_WEIGHT_SUM] = {"weight_sum", RJ_RESULT_REAL, TALLY(NONE), COUNT, WEIGHTS},
};

const char *rj_stat_name(rj_stat stat) {
    return stat >= RJ_SUM && (unsigned)stat < RJ_STAT_END ? rj_stat_rows[stat].name : NULL;
}
