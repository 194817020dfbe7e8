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

enum { WIDEST = 3, DIVISION = 12 };

static void add_step(const rj_method *method, rj_tally tally, int size, rj_effort *effort) {
    enum { KEY = 3, INTEGER_LATENCY = 2, EXPONENT = 10 };
    const tally_row *row = &rows[tally];
    const rj_dtype_row *input = &rj_dtypes[method->recipe->dtype];
    const bool splits = method->integers[tally].splits;
    const bool compares = row->lane == ELEMENT;
    effort->step.by_bytes[size] += row->step + 2 * splits + method->skips +
                                   (compares && input->is_float && input->bytes == 2 ? KEY : 0);
    effort->accumulators.by_bytes[size] += row->accumulators + splits;
    if (tally == RJ_TALLY_PRODUCT && method->product_has_exponent) {
        effort->step.by_bytes[size] += 1;
        effort->accumulators.by_bytes[size] += 1;
        effort->merge.by_bytes[size] += EXPONENT;
        effort->finish.by_bytes[size] += EXPONENT;
    }
    /* A byte's position takes two. */
    if (compares && size == 0 && row->accumulators > 1) {
        effort->step.by_bytes[1] += 2;
        effort->accumulators.by_bytes[0] += 1;
    }
    effort->shifts.by_bytes[size] += (tally == RJ_TALLY_MOMENTS || tally == RJ_TALLY_EXP_SUM) +
                                     (row->lane == REAL && method->scales);
    const bool is_quick = compares && (!input->is_float || input->bytes == 2);
    effort->latency = (int)rj_max(effort->latency, is_quick ? INTEGER_LATENCY : row->latency);
}

static void add_ending(const rj_method *method, rj_tally tally, int size, rj_effort *effort) {
    const tally_row *row = &rows[tally];
    const bool compares = row->lane == ELEMENT;
    effort->merge.by_bytes[compares ? size : WIDEST] += row->merge;
    effort->finish.by_bytes[compares && row->accumulators == 1 ? size : WIDEST] += row->finish;
    effort->state_bytes += 8 * row->state_fields;
    if (row->lane != REAL)
        return;
    effort->review.by_bytes[size] += method->scales * (tally == RJ_TALLY_SUM ? 4 : 8) +
                                     (tally == RJ_TALLY_MOMENTS) * (5 + method->skips * DIVISION);
    effort->finish.by_bytes[WIDEST] += method->skips * DIVISION;
}

rj_effort rj_effort_of(const rj_method *method) {
    enum { LOG = 35 };
    const int element_bytes = rj_dtypes[method->recipe->dtype].bytes;
    rj_effort effort = {.latency = 1, .widest_bytes = element_bytes};
    bool widened[WIDEST + 1] = {0};
    for (rj_tally tally = 0; tally < RJ_TALLY_END; tally++) {
        if (!rj_keeps(method, tally))
            continue;
        const int bytes = lane_bytes(method, tally);
        const int size = rj_floor_log2(bytes);
        add_step(method, tally, size, &effort);
        add_ending(method, tally, size, &effort);
        effort.step.by_bytes[size] += bytes > element_bytes && !widened[size];
        widened[size] = true;
        effort.widest_bytes = (int)rj_max(effort.widest_bytes, bytes);
    }
    for (int i = 0; i < method->recipe->output_count; i++)
        if (method->recipe->stats[i] == RJ_LOG_SUM)
            effort.finish.by_bytes[WIDEST] += LOG;
    return effort;
}

double rj_work_at(const rj_work_sum *sum, int lanes, int vector_bytes) {
    double work = 0;
    for (int size = 0; size < 4; size++)
        work += sum->by_bytes[size] * (double)rj_ceil_div(lanes << size, vector_bytes);
    return work;
}
