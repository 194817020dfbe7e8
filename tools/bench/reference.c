/* Computes the statistics of one slice plainly, with a second pass where a formula needs one. */
#include "bench/reference.h"

#include "common/element.h"
#include "common/layout.h"

#include <math.h>

/* The data are exact in a double, and a total of this few of them loses almost nothing in one. */
enum { BLOCK = 256 };

typedef struct {
    int count;
    double values[BLOCK];
    int64_t indices[BLOCK];
} block;

typedef struct {
    double value;
    int64_t index;
} extreme;

typedef struct {
    const rj_op *op;
    bool wants_product;
    bool wants_deviations;
    bool wants_exp;
    int64_t count;
    int64_t nonzero;
    long double sum;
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

typedef void visitor(totals *found, const block *next);

static void visit(const slice *part, rj_dtype dtype, visitor *take, totals *found) {
    int64_t position[RJ_MAX_RANK] = {0};
    int64_t at = part->start;
    block next;
    next.count = 0;
    const int64_t count = element_count(&part->shape);
    for (int64_t index = 0; index < count; index++) {
        const double value = (double)element_load(dtype, part->data, at);
        next.values[next.count] = value;
        next.indices[next.count] = index;
        next.count += !isnan(value); /* the data hold NaN only when it is to be skipped */
        if (next.count == BLOCK || index == count - 1) {
            take(found, &next);
            next.count = 0;
        }
        for (int axis = part->shape.count - 1; axis >= 0; axis--) {
            if (++position[axis] < part->shape.at[axis]) {
                at += part->strides.at[axis];
                break;
            }
            at -= part->strides.at[axis] * (part->shape.at[axis] - 1);
            position[axis] = 0;
        }
    }
}

static void first_pass(totals *found, const block *next) {
    const bool last = found->op->last_index;
    double sum = 0, abs_sum = 0, square_sum = 0, product = 1;
    for (int i = 0; i < next->count; i++) {
        const double value = next->values[i];
        if (!found->count || value < found->least.value || (last && value == found->least.value))
            found->least = (extreme){value, next->indices[i]};
        if (!found->count || value > found->most.value || (last && value == found->most.value))
            found->most = (extreme){value, next->indices[i]};
        found->count++;
        found->nonzero += value != 0;
        sum += value;
        abs_sum += fabs(value);
        square_sum += value * value;
        if (found->wants_product) {
            product *= value;
            found->wrapped_product *= (int64_t)value;
        }
    }
    found->sum += sum;
    found->abs_sum += abs_sum;
    found->square_sum += square_sum;
    found->product *= product;
}

static void second_pass(totals *found, const block *next) {
    const double mean = (double)found->mean;
    double deviations = 0, squared_deviations = 0, exp_sum = 0;
    for (int i = 0; i < next->count; i++) {
        deviations += next->values[i] - mean;
        squared_deviations += (next->values[i] - mean) * (next->values[i] - mean);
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

static long double variance(const totals *found) {
    const long double divisor = found->count - found->op->correction.value;
    if (divisor > 0)
        return (found->squared_deviations - found->deviations / found->count * found->deviations) /
               divisor;
    return found->op->dialect == RJ_ND4J ? 0 : NAN;
}

static expectation expect(rj_stat stat, const totals *t, bool of_integers) {
    switch (stat) {
    case RJ_SUM:
        return total(t->sum, t->abs_sum, of_integers);
    case RJ_PROD:
        return (expectation){t->product, fabsl(t->product), of_integers,
                             .bits = t->wrapped_product};
    case RJ_MEAN:
        return about(t->mean, t->abs_sum / t->count);
    case RJ_VAR:
        return about(variance(t), variance(t));
    case RJ_STD:
        return about(sqrtl(variance(t)), sqrtl(variance(t)));
    case RJ_MIN:
        return exactly(t->least.value);
    case RJ_MAX:
        return exactly(t->most.value);
    case RJ_ARGMIN:
        return exactly(t->least.index);
    case RJ_ARGMAX:
        return exactly(t->most.index);
    case RJ_ANY:
        return exactly(t->nonzero > 0);
    case RJ_ALL:
        return exactly(t->nonzero == t->count);
    case RJ_WEIGHT_SUM:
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

void expect_statistics(const request *asked, const slice *part, expectation *expected) {
    const rj_dtype dtype = asked->input.dtype;
    totals found = {
        .op = &asked->op,
        .wants_product = request_has(asked, RJ_PROD),
        .wants_deviations = request_has(asked, RJ_VAR) || request_has(asked, RJ_STD),
        .wants_exp = request_has(asked, RJ_LOGSUMEXP),
        .product = 1,
        .wrapped_product = 1,
        .least = {NAN, -1},
        .most = {NAN, -1},
    };
    visit(part, dtype, first_pass, &found);
    found.mean = found.sum / found.count;
    if (found.wants_deviations || found.wants_exp)
        visit(part, dtype, second_pass, &found);
    for (int i = 0; i < asked->op.stats.count; i++)
        expected[i] = expect(asked->op.stats.at[i], &found, !element_type_of(dtype).precision);
}
