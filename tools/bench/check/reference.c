/* Computes the statistics of one slice plainly, with a second pass where a formula needs one. */
#include "bench/check/reference.h"

#include "common/element.h"

#include <math.h>

typedef struct {
    double value;
    int64_t index;
} extreme;

typedef struct {
    const rj_op *op;
    rj_dtype dtype;
    bool of_integers; /* both the data and any weights */
    bool wants_product;
    bool wants_deviations;
    bool wants_exp;
    int64_t count;
    int64_t nonzero;
    long double weight_sum;
    long double sum; /* of terms that are weighted, as in all sums below */
    long double abs_sum;
    long double square_sum;
    long double product;
    uint64_t wrapped_product;
    extreme least;
    extreme most;
    /* From a second pass */
    long double mean;
    long double deviations; /* from the rounded mean, so their sum is not quite 0 */
    long double squared_deviations;
    long double exp_sum;
} totals;

/* The data are exact in a double, and a total of one block of them loses almost nothing in one. */
static void first_pass(void *user, const block *next) {
    totals *found = user;
    const bool last = found->op->last_index;
    double weight_sum = 0, sum = 0, abs_sum = 0, square_sum = 0, product = 1;
    for (int i = 0; i < next->count; i++) {
        const double value = next->values[i];
        const double weight = next->weights[i];
        if (!found->count || value < found->least.value || (last && value == found->least.value))
            found->least = (extreme){value, next->indices[i]};
        if (!found->count || value > found->most.value || (last && value == found->most.value))
            found->most = (extreme){value, next->indices[i]};
        found->count++;
        found->nonzero += value != 0;
        weight_sum += weight;
        sum += weight * value;
        abs_sum += weight * fabs(value);
        square_sum += weight * value * value;
        if (found->wants_product) {
            product *= value;
            found->wrapped_product *= (int64_t)value;
        }
    }
    found->weight_sum += weight_sum;
    found->sum += sum;
    found->abs_sum += abs_sum;
    found->square_sum += square_sum;
    found->product *= product;
}

static void second_pass(void *user, const block *next) {
    totals *found = user;
    const double mean = (double)found->mean;
    double deviations = 0, squared_deviations = 0, exp_sum = 0;
    for (int i = 0; i < next->count; i++) {
        const double deviation = next->values[i] - mean;
        deviations += next->weights[i] * deviation;
        squared_deviations += next->weights[i] * deviation * deviation;
        if (found->wants_exp)
            exp_sum += exp(next->values[i] - found->most.value);
    }
    found->deviations += deviations;
    found->squared_deviations += squared_deviations;
    found->exp_sum += exp_sum;
}

static expectation exactly(long double value) {
    return (expectation){.value = value};
}

static expectation about(long double value, long double scale) {
    return (expectation){.value = value, .scale = fabsl(scale)};
}

/* The data's integers are small, so that their sums are exact in a long double. */
static expectation total(long double value, long double scale, bool of_integers) {
    return (expectation){value, fabsl(scale), of_integers,
                         .bits = of_integers ? (uint64_t)value : 0};
}

static long double variance(const totals *t) {
    const long double divisor = t->weight_sum - t->op->correction.value;
    if (divisor <= 0)
        return t->op->dialect == RJ_ND4J ? 0 : NAN;
    if (t->least.value == t->most.value)
        return 0; /* which rounded weighted sums would miss */
    return (t->squared_deviations - t->deviations / t->weight_sum * t->deviations) / divisor;
}

/* With no element left, integers give the far end of their range. */
static long double extreme_of(const totals *t, bool is_max) {
    if (t->count || element_type_of(t->dtype).precision)
        return is_max ? t->most.value : t->least.value;
    if (*t->op->time_type)
        return t->op->initial.dtype ? NAN : (long double)INT64_MIN;
    return is_max ? element_least(t->dtype) : element_most(t->dtype);
}

static expectation expect(rj_stat stat, const totals *t) {
    const bool of_integers = t->of_integers;
    switch (stat) {
    case RJ_SUM:
        return total(t->sum, t->abs_sum, of_integers);
    case RJ_PROD:
        return (expectation){t->product, fabsl(t->product), of_integers,
                             .bits = t->wrapped_product};
    case RJ_MEAN:
        return about(t->mean, t->abs_sum / t->weight_sum);
    case RJ_WEIGHT_SUM:
        return about(t->weight_sum, t->weight_sum);
    case RJ_VAR:
        return about(variance(t), variance(t));
    case RJ_STD:
        return about(sqrtl(variance(t)), sqrtl(variance(t)));
    case RJ_MIN:
        return exactly(extreme_of(t, false));
    case RJ_MAX:
        return exactly(extreme_of(t, true));
    case RJ_ARGMIN:
        return exactly(t->least.index);
    case RJ_ARGMAX:
        return exactly(t->most.index);
    case RJ_ANY:
        return exactly(t->nonzero > 0);
    case RJ_ALL:
        return exactly(t->nonzero == t->count);
    case RJ_COUNT:
        return exactly(t->count);
    case RJ_COUNT_NONZERO:
        return exactly(t->nonzero);
    case RJ_L1:
        return total(t->abs_sum, t->abs_sum, of_integers);
    case RJ_L2:
        return about(sqrtl(t->square_sum), sqrtl(t->square_sum));
    case RJ_SUM_SQUARE:
        return total(t->square_sum, t->square_sum, of_integers);
    case RJ_ABS_MAX:
        return exactly(fmaxl(fabsl(t->least.value), fabsl(t->most.value)));
    case RJ_LOG_SUM:
        return about(logl(t->sum), 1);
    case RJ_LOGSUMEXP:
        break;
    }
    if (!t->count)
        return exactly(-INFINITY);
    const long double size = 1 + fabsl(t->most.value); /* of the terms, which may cancel */
    return (expectation){t->most.value + logl(t->exp_sum), size, .least_size = size};
}

static void add_initial(const rj_op *op, rj_stat stat, expectation *expected) {
    const rj_number *initial = &op->initial;
    const long double value = initial->dtype == RJ_F64   ? initial->real
                              : initial->dtype == RJ_U64 ? (long double)(uint64_t)initial->whole
                                                         : (long double)initial->whole;
    if (stat == RJ_SUM) {
        expected->value += value;
        expected->scale += fabsl(value);
        expected->bits += low_bits(value);
    } else if (stat == RJ_PROD) {
        expected->value *= value;
        expected->scale *= fabsl(value);
        expected->bits *= low_bits(value);
    } else if (stat == RJ_MIN || stat == RJ_MAX) {
        const long double winner = (stat == RJ_MIN ? fminl : fmaxl)(expected->value, value);
        expected->value = isnan(value) && !op->skip_nan ? value : winner;
    }
}

static bool all_are_integers(const request *asked) {
    for (int i = 0; i < asked->input_count; i++)
        if (element_type_of(asked->inputs[i].dtype).precision)
            return false;
    return true;
}

void expect_statistics(const request *asked, const slice *part, expectation *expected) {
    totals found = {
        .op = &asked->op,
        .dtype = asked->input.dtype,
        .of_integers = all_are_integers(asked),
        .wants_product = request_has(asked, RJ_PROD),
        .wants_deviations = request_has(asked, RJ_VAR) || request_has(asked, RJ_STD),
        .wants_exp = request_has(asked, RJ_LOGSUMEXP),
        .product = 1,
        .wrapped_product = 1,
        .least = {NAN, -1},
        .most = {NAN, -1},
    };
    slice_visit(asked, part, first_pass, &found);
    found.mean = found.sum / found.weight_sum;
    if (found.wants_deviations || found.wants_exp)
        slice_visit(asked, part, second_pass, &found);
    for (int i = 0; i < asked->op.stats.count; i++) {
        expected[i] = expect(asked->op.stats.at[i], &found);
        if (asked->op.initial.dtype)
            add_initial(&asked->op, asked->op.stats.at[i], &expected[i]);
    }
}
