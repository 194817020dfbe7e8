/* The table of each tally's costs, and what a request's types and attributes add to them. */
#include "shape/schedule/reduce/tally_cost.h"

#include "shape/base/arith.h"
#include "shape/base/dtype.h"

/* Whose width a tally's lanes have: the elements', or one that the numerics choose. */
typedef enum { ELEMENT, INTEGER, REAL, DOUBLE, EXP } lane_kind;

/* What one step of a chain waits for. A choice is a comparison, a test for NaN and a blend, each of
 * which is slow if it goes through a mask register. */
typedef enum { SIMPLE, FLOAT, CHOICE, LONG_PRODUCT } wait_kind;

typedef struct {
    lane_kind lane;
    int accumulators; /* registers for each vector of lanes */
    int step;         /* operations on each vector of elements */
    wait_kind waits_for;
    int merge;  /* operations on each vector of outputs */
    int finish; /* likewise */
} tally_row;

/* clang-format off */
static const tally_row rows[RJ_TALLY_END] = {
    /*                             lane     accumulators  step  waits for      merge  finish */
    [RJ_TALLY_COUNT]            = {INTEGER,           1,    2, SIMPLE,           4,      6},
    [RJ_TALLY_SUM]              = {REAL,              1,    1, FLOAT,            8,      4},
    [RJ_TALLY_ABS_SUM]          = {REAL,              1,    2, FLOAT,            8,      3},
    [RJ_TALLY_SQUARE_SUM]       = {REAL,              1,    1, FLOAT,            8,     16},
    [RJ_TALLY_PRODUCT]          = {DOUBLE,            1,    1, FLOAT,            4,      2},
    [RJ_TALLY_INT_SUM]          = {INTEGER,           1,    1, SIMPLE,           4,      5},
    [RJ_TALLY_INT_ABS_SUM]      = {INTEGER,           1,    2, SIMPLE,           4,      3},
    [RJ_TALLY_INT_SQUARE_SUM]   = {INTEGER,           1,    2, SIMPLE,           4,     12},
    [RJ_TALLY_INT_PRODUCT]      = {INTEGER,           1,    3, LONG_PRODUCT,     6,      2},
    [RJ_TALLY_NONZERO]          = {INTEGER,           1,    2, SIMPLE,           4,      3},
    [RJ_TALLY_MOMENTS]          = {REAL,              2,    3, FLOAT,           40,     14},
    [RJ_TALLY_MIN]              = {ELEMENT,           1,    2, FLOAT,            5,      2},
    [RJ_TALLY_MAX]              = {ELEMENT,           1,    2, FLOAT,            5,      2},
    [RJ_TALLY_ABS_MAX]          = {ELEMENT,           1,    3, FLOAT,            5,      2},
    [RJ_TALLY_ANY]              = {ELEMENT,           1,    1, SIMPLE,           4,      3},
    [RJ_TALLY_ALL]              = {ELEMENT,           1,    2, SIMPLE,           4,      3},
    [RJ_TALLY_ARGMIN]           = {ELEMENT,           2,    4, CHOICE,          16,      4},
    [RJ_TALLY_ARGMAX]           = {ELEMENT,           2,    4, CHOICE,          16,      4},
    [RJ_TALLY_EXP_SUM]          = {EXP,               2,   17, FLOAT,           60,     50},
    [RJ_TALLY_WEIGHT_SUM]       = {DOUBLE,            1,    1, FLOAT,            8,     14},
    [RJ_TALLY_PARTITION]        = {EXP,               2,   18, FLOAT,           70,     30},
};
/* clang-format on */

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

/* The entry for 8-byte lanes, in which states merge and finish; and the cost of a division. */
enum { WIDEST = 3, DIVISION = 12 };

static int latency_of(const rj_numerics *numerics, rj_tally tally, const rj_tuning *tuning) {
    enum { INTEGER_CHOICE = 2 };
    const rj_dtype_row *input = &rj_dtypes[numerics->recipe->dtype];
    if (rows[tally].lane == ELEMENT && (!input->is_float || input->bytes == 2))
        return INTEGER_CHOICE;
    if (rows[tally].lane == ELEMENT && numerics->skips) /* the best so far is tested for NaN */
        return 2 * tuning->float_latency;
    const int latencies[] = {[SIMPLE] = 1,
                             [FLOAT] = tuning->float_latency,
                             [CHOICE] = tuning->has_masks ? 3 * tuning->float_latency
                                                          : tuning->float_latency + 1,
                             [LONG_PRODUCT] = tuning->long_product_latency};
    return latencies[rows[tally].waits_for];
}

bool rj_borrows_sum(const rj_numerics *numerics) {
    const rj_precision *precision = numerics->precision;
    return rj_keeps(numerics, RJ_TALLY_SUM) && !numerics->weighs && precision->real_bits == 64 &&
           precision->spares_digits && numerics->recipe->dtype != RJ_F64;
}

static void add_step(const rj_numerics *numerics, rj_tally tally, int size, rj_tally_cost *cost) {
    /* Operations that make a half's key, move a product's exponent, and add a term's size. */
    enum { KEY = 3, EXPONENT = 10, SIZES = 4 };
    const tally_row *row = &rows[tally];
    const rj_dtype_row *input = &rj_dtypes[numerics->recipe->dtype];
    const bool splits = numerics->integers[tally].splits;
    const bool compares = row->lane == ELEMENT;
    const bool multiplies =
        numerics->weighs && tally != RJ_TALLY_SUM && tally != RJ_TALLY_WEIGHT_SUM;
    rj_work_sum *step = rj_ignores_data(numerics, tally) ? &cost->side_step : &cost->step;
    step->by_bytes[size] += row->step + 2 * splits + rj_drops(numerics) + multiplies +
                            (compares && input->is_float && input->bytes == 2 ? KEY : 0);
    cost->accumulators.by_bytes[size] += row->accumulators + splits;
    if (tally == RJ_TALLY_SQUARE_SUM && numerics->weighs && numerics->scales) { /* their sizes */
        cost->step.by_bytes[size] += SIZES;
        cost->accumulators.by_bytes[size] += 1;
    }
    if (tally == RJ_TALLY_MOMENTS && rj_borrows_sum(numerics)) {
        cost->step.by_bytes[size] -= 1;
        cost->accumulators.by_bytes[size] -= 1;
    }
    if (tally == RJ_TALLY_PRODUCT && numerics->product_has_exponent) {
        cost->step.by_bytes[size] += 1;
        cost->accumulators.by_bytes[size] += 1;
        cost->merge.by_bytes[size] += EXPONENT;
        cost->finish.by_bytes[size] += EXPONENT;
    }
    /* The position of a byte is kept in 16-bit lanes, which take twice the registers. */
    if (compares && size == 0 && row->accumulators > 1) {
        cost->step.by_bytes[1] += 2;
        cost->accumulators.by_bytes[0] += 1;
    }
    cost->shifts.by_bytes[size] += (tally == RJ_TALLY_MOMENTS || row->lane == EXP) +
                                   (row->lane == REAL && numerics->scales) +
                                   (tally == RJ_TALLY_WEIGHT_SUM && numerics->scales_weights);
}

static void add_ending(const rj_numerics *numerics, rj_tally tally, int size, rj_tally_cost *cost) {
    const tally_row *row = &rows[tally];
    const bool compares = row->lane == ELEMENT;
    cost->merge.by_bytes[compares ? size : WIDEST] += row->merge;
    cost->finish.by_bytes[compares && row->accumulators == 1 ? size : WIDEST] += row->finish;
    cost->state_bytes += 8 * rj_tally_field_count(tally);
    if (tally == RJ_TALLY_WEIGHT_SUM)
        cost->review.by_bytes[size] += numerics->scales_weights * 10;
    if (row->lane != REAL)
        return;
    cost->review.by_bytes[size] +=
        numerics->scales * (tally == RJ_TALLY_SUM ? 4 : 8) +
        (tally == RJ_TALLY_MOMENTS) * (5 + (rj_drops(numerics) || numerics->weighs) * DIVISION);
    cost->finish.by_bytes[WIDEST] += rj_drops(numerics) * DIVISION;
}

rj_tally_cost rj_tally_cost_of(const rj_numerics *numerics, const rj_tuning *tuning) {
    enum { LOG = 35, INVERSE_ROOT = 60 };
    const int element_bytes = rj_dtypes[numerics->recipe->dtype].bytes;
    rj_tally_cost cost = {.latency = 1, .widest_bytes = element_bytes};
    bool widened[WIDEST + 1] = {0};
    RJ_EACH_TALLY(tally, numerics->tallies) {
        const int bytes = lane_bytes(numerics, tally);
        const int size = rj_floor_log2(bytes);
        add_step(numerics, tally, size, &cost);
        add_ending(numerics, tally, size, &cost);
        cost.latency = (int)rj_max(cost.latency, latency_of(numerics, tally, tuning));
        /* Tallies of one width share the conversion to it. */
        cost.step.by_bytes[size] += bytes > element_bytes && !widened[size];
        widened[size] = true;
        cost.widest_bytes = (int)rj_max(cost.widest_bytes, bytes);
    }
    cost.side_step.by_bytes[rj_floor_log2(element_bytes)] += numerics->masks;
    if (numerics->weighs) {
        const int weight_bytes = rj_element_bytes(numerics->recipe, RJ_OPERAND_WEIGHTS);
        cost.side_step.by_bytes[WIDEST] += (weight_bytes < 8) + numerics->scales_weights;
    }
    for (int size = 0; size <= WIDEST; size++)
        cost.accumulator_bytes += (int)cost.accumulators.by_bytes[size] << size;
    /* A position may be wider than its element. */
    cost.accumulator_bytes += 8 * __builtin_popcount(numerics->tallies & RJ_ARG_TALLIES);
    cost.parked_bytes = cost.accumulator_bytes;
    if (rj_keeps(numerics, RJ_TALLY_MOMENTS)) /* a 64-bit integer's shift takes two floats */
        cost.parked_bytes +=
            lane_bytes(numerics, RJ_TALLY_MOMENTS) *
            (numerics->recipe->dtype == RJ_I64 || numerics->recipe->dtype == RJ_U64 ? 2 : 1);
    for (int i = 0; i < numerics->recipe->output_count; i++)
        if (numerics->recipe->stats[i] == RJ_LOG_SUM)
            cost.finish.by_bytes[WIDEST] += LOG;
    if (numerics->recipe->norm)
        cost.finish.by_bytes[WIDEST] += rj_is_softmax(numerics->recipe->norm) ? LOG : INVERSE_ROOT;
    return cost;
}

double rj_work_at(const rj_work_sum *sum, int lanes, int vector_bytes) {
    double work = 0;
    for (int size = 0; size < 4; size++)
        work += sum->by_bytes[size] * (double)rj_ceil_div(lanes << size, vector_bytes);
    return work;
}
