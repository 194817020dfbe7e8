#include "shape/schedule/reduce/tally_cost.h"

#include "shape/base/arith.h"
#include "shape/base/dtype.h"

typedef enum { ELEMENT, INTEGER, REAL, DOUBLE, EXP } lane_kind;

typedef struct {
    const char *name;
    lane_kind lane;
    int accumulators;
    int step;
    int latency;
    int merge;
    int finish;
    int state_fields; /* of at most 8 bytes each; an upper bound, which the stack's size rests on */
} tally_row;

static const tally_row rows[RJ_TALLY_END] = {
    [RJ_TALLY_COUNT] = {"count", INTEGER, 1, 2, 1, 4, 6, 1},
    [RJ_TALLY_SUM] = {"sum", REAL, 1, 1, 4, 8, 4, 3},
    [RJ_TALLY_ABS_SUM] = {"abs sum", REAL, 1, 2, 4, 8, 3, 3},
    [RJ_TALLY_SQUARE_SUM] = {"square sum", REAL, 1, 1, 4, 8, 16, 3},
    [RJ_TALLY_PRODUCT] = {"product", DOUBLE, 1, 1, 4, 4, 2, 2},
    [RJ_TALLY_INT_SUM] = {"integer sum", INTEGER, 1, 1, 1, 4, 5, 2},
    [RJ_TALLY_INT_ABS_SUM] = {"integer abs sum", INTEGER, 1, 2, 1, 4, 3, 2},
    [RJ_TALLY_INT_SQUARE_SUM] = {"integer square sum", INTEGER, 1, 2, 2, 4, 12, 2},
    [RJ_TALLY_INT_PRODUCT] = {"integer product", INTEGER, 1, 3, 12, 6, 2, 1},
    [RJ_TALLY_NONZERO] = {"nonzero", INTEGER, 1, 2, 1, 4, 3, 1},
    [RJ_TALLY_MOMENTS] = {"moments", REAL, 2, 3, 4, 40, 14, 6},
    [RJ_TALLY_MIN] = {"min", ELEMENT, 1, 2, 4, 5, 2, 1},
    [RJ_TALLY_MAX] = {"max", ELEMENT, 1, 2, 4, 5, 2, 1},
    [RJ_TALLY_ABS_MAX] = {"abs max", ELEMENT, 1, 3, 4, 5, 2, 1},
    [RJ_TALLY_ANY] = {"any", ELEMENT, 1, 1, 1, 4, 3, 1},
    [RJ_TALLY_ALL] = {"all", ELEMENT, 1, 2, 1, 4, 3, 1},
    [RJ_TALLY_ARGMIN] = {"argmin", ELEMENT, 2, 4, 8, 16, 4, 2},
    [RJ_TALLY_ARGMAX] = {"argmax", ELEMENT, 2, 4, 8, 16, 4, 2},
    [RJ_TALLY_EXP_SUM] = {"exp sum", EXP, 3, 24, 20, 60, 50, 3},
};

const char *rj_tally_name(rj_tally tally) {
    return rows[tally].name;
}

static int lane_bytes(const rj_numerics *numerics, rj_tally tally) {
    switch (rows[tally].lane) {
    case ELEMENT:
        return rj_dtypes[numerics->recipe->dtype].bytes;
    case INTEGER:
        return numerics->integers[tally].lane_bits / 8;
    case REAL:
        return numerics->precision->real_bits / 8;
    case EXP:
        return numerics->exp_bits / 8;
    default:
        return 8;
    }
}

enum { WIDEST = 3, DIVISION = 12 };

static void add_step(const rj_numerics *numerics, rj_tally tally, int size,
                     rj_tally_cost *tally_cost) {
    enum { KEY = 3, INTEGER_LATENCY = 2, EXPONENT = 10 };
    const tally_row *row = &rows[tally];
    const rj_dtype_row *input = &rj_dtypes[numerics->recipe->dtype];
    const bool splits = numerics->integers[tally].splits;
    const bool compares = row->lane == ELEMENT;
    tally_cost->step.by_bytes[size] += row->step + 2 * splits + numerics->skips +
                                       (compares && input->is_float && input->bytes == 2 ? KEY : 0);
    tally_cost->accumulators.by_bytes[size] += row->accumulators + splits;
    if (tally == RJ_TALLY_PRODUCT && numerics->product_has_exponent) {
        tally_cost->step.by_bytes[size] += 1;
        tally_cost->accumulators.by_bytes[size] += 1;
        tally_cost->merge.by_bytes[size] += EXPONENT;
        tally_cost->finish.by_bytes[size] += EXPONENT;
    }
    /* A byte's position takes two. */
    if (compares && size == 0 && row->accumulators > 1) {
        tally_cost->step.by_bytes[1] += 2;
        tally_cost->accumulators.by_bytes[0] += 1;
    }
    tally_cost->shifts.by_bytes[size] += (tally == RJ_TALLY_MOMENTS || tally == RJ_TALLY_EXP_SUM) +
                                         (row->lane == REAL && numerics->scales);
    const bool is_quick = compares && (!input->is_float || input->bytes == 2);
    tally_cost->latency =
        (int)rj_max(tally_cost->latency, is_quick ? INTEGER_LATENCY : row->latency);
}

static void add_ending(const rj_numerics *numerics, rj_tally tally, int size,
                       rj_tally_cost *tally_cost) {
    const tally_row *row = &rows[tally];
    const bool compares = row->lane == ELEMENT;
    tally_cost->merge.by_bytes[compares ? size : WIDEST] += row->merge;
    tally_cost->finish.by_bytes[compares && row->accumulators == 1 ? size : WIDEST] += row->finish;
    tally_cost->state_bytes += 8 * row->state_fields;
    if (row->lane != REAL)
        return;
    tally_cost->review.by_bytes[size] +=
        numerics->scales * (tally == RJ_TALLY_SUM ? 4 : 8) +
        (tally == RJ_TALLY_MOMENTS) * (5 + numerics->skips * DIVISION);
    tally_cost->finish.by_bytes[WIDEST] += numerics->skips * DIVISION;
}

rj_tally_cost rj_tally_cost_of(const rj_numerics *numerics) {
    enum { LOG = 35 };
    const int element_bytes = rj_dtypes[numerics->recipe->dtype].bytes;
    rj_tally_cost tally_cost = {.latency = 1, .widest_bytes = element_bytes};
    bool widened[WIDEST + 1] = {0};
    for (rj_tally tally = 0; tally < RJ_TALLY_END; tally++) {
        if (!rj_keeps(numerics, tally))
            continue;
        const int bytes = lane_bytes(numerics, tally);
        const int size = rj_floor_log2(bytes);
        add_step(numerics, tally, size, &tally_cost);
        add_ending(numerics, tally, size, &tally_cost);
        tally_cost.step.by_bytes[size] += bytes > element_bytes && !widened[size];
        widened[size] = true;
        tally_cost.widest_bytes = (int)rj_max(tally_cost.widest_bytes, bytes);
    }
    for (int i = 0; i < numerics->recipe->output_count; i++)
        if (numerics->recipe->stats[i] == RJ_LOG_SUM)
            tally_cost.finish.by_bytes[WIDEST] += LOG;
    return tally_cost;
}

double rj_work_at(const rj_work_sum *sum, int lanes, int vector_bytes) {
    double work = 0;
    for (int size = 0; size < 4; size++)
        work += sum->by_bytes[size] * (double)rj_ceil_div(lanes << size, vector_bytes);
    return work;
}
