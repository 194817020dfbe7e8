#include "shape/effort.h"

#include "shape/arith.h"
#include "shape/dtype.h"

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
    [RJ_TALLY_PRODUCT] = {"product", DOUBLE, 1, 1, 4, 4, 2, 1},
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
    [RJ_TALLY_ARGMIN] = {"argmin", ELEMENT, 2, 4, 10, 16, 4, 2},
    [RJ_TALLY_ARGMAX] = {"argmax", ELEMENT, 2, 4, 10, 16, 4, 2},
    [RJ_TALLY_EXP_SUM] = {"exp sum", EXP, 3, 24, 32, 60, 50, 3},
};

const char *rj_tally_name(rj_tally tally) {
    return rows[tally].name;
}

static int lane_bytes(const rj_method *method, rj_tally tally) {
    switch (rows[tally].lane) {
    case ELEMENT:
        return rj_dtypes[method->recipe->dtype].bytes;
    case INTEGER:
        return method->integers[tally].lane_bits / 8;
    case REAL:
        return method->precision->real_bits / 8;
    case EXP:
        return method->exp_bits / 8;
    default:
        return 8;
    }
}

rj_effort rj_effort_of(const rj_method *method) {
    enum { WIDEST = 3, DIVISION = 12 };
    const int element_bytes = rj_dtypes[method->recipe->dtype].bytes;
    rj_effort effort = {.latency = 1, .widest_bytes = element_bytes};
    bool widened[WIDEST + 1] = {0};
    for (rj_tally tally = 0; tally < RJ_TALLY_END; tally++) {
        if (!rj_keeps(method, tally))
            continue;
        const tally_row *row = &rows[tally];
        const int bytes = lane_bytes(method, tally);
        const int size = rj_floor_log2(bytes);
        const int copies = method->integers[tally].splits ? 2 : 1;
        const bool compares = row->lane == ELEMENT;
        effort.step.by_bytes[size] += row->step + 2 * (copies - 1) + method->skips +
                                      (bytes > element_bytes && !widened[size]);
        widened[size] = true;
        effort.accumulators.by_bytes[size] += row->accumulators * copies;
        effort.shifts.by_bytes[size] += (tally == RJ_TALLY_MOMENTS || tally == RJ_TALLY_EXP_SUM) +
                                        (row->lane == REAL && method->scales);
        effort.merge.by_bytes[compares ? size : WIDEST] += row->merge;
        effort.finish.by_bytes[compares && row->accumulators == 1 ? size : WIDEST] += row->finish;
        if (row->lane == REAL)
            effort.review.by_bytes[size] +=
                method->scales * (tally == RJ_TALLY_SUM ? 4 : 8) +
                (tally == RJ_TALLY_MOMENTS) * (5 + method->skips * DIVISION);
        if (row->lane == REAL && method->skips && tally != RJ_TALLY_ABS_SUM)
            effort.finish.by_bytes[WIDEST] += DIVISION;
        effort.latency = (int)rj_max(effort.latency, row->latency);
        effort.state_bytes += 8 * row->state_fields;
        effort.widest_bytes = (int)rj_max(effort.widest_bytes, bytes);
    }
    for (int i = 0; i < method->recipe->output_count; i++)
        if (method->recipe->stats[i] == RJ_LOG_SUM)
            effort.finish.by_bytes[WIDEST] += 35;
    return effort;
}

double rj_work_at(const rj_work_sum *sum, int lanes, int vector_bytes) {
    double work = 0;
    for (int size = 0; size < 4; size++)
        work += sum->by_bytes[size] * (double)rj_ceil_div(lanes << size, vector_bytes);
    return work;
}
