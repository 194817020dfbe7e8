/* Sorts a slice, and reads each quantile off it by the method's textbook definition. */
#include "bench/check/quantile_reference.h"

#include "common/layout.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    double *values;
    int64_t count;
} sorted_slice;

static void collect(void *user, const block *next) {
    sorted_slice *all = user;
    memcpy(all->values + all->count, next->values, next->count * sizeof *next->values);
    all->count += next->count;
}

static int by_value(const void *left, const void *right) {
    const double a = *(const double *)left;
    const double b = *(const double *)right;
    return (a > b) - (a < b);
}

static double plotting_place(double n, double q, double alpha, double beta) {
    return n * q + (alpha + q * (1 - alpha - beta)) - 1;
}

/* Among n sorted elements, from 0. A fraction lies that far towards the next. */
static double place_of(rj_method method, double n, double q) {
    const double linear = (n - 1) * q;
    switch (method) {
    case RJ_METHOD_LINEAR:
        break;
    case RJ_METHOD_LOWER:
        return floor(linear);
    case RJ_METHOD_HIGHER:
        return ceil(linear);
    case RJ_METHOD_MIDPOINT:
        return (floor(linear) + ceil(linear)) / 2;
    case RJ_METHOD_NEAREST:
        return nearbyint(linear);
    case RJ_METHOD_INVERTED_CDF:
        return ceil(n * q) - 1;
    case RJ_METHOD_AVERAGED_INVERTED_CDF:
        return (ceil(n * q) + floor(n * q) - 1) / 2;
    case RJ_METHOD_CLOSEST_OBSERVATION:
        return nearbyint(n * q) - 1;
    case RJ_METHOD_INTERPOLATED_INVERTED_CDF:
        return plotting_place(n, q, 0, 1);
    case RJ_METHOD_HAZEN:
        return plotting_place(n, q, 0.5, 0.5);
    case RJ_METHOD_WEIBULL:
        return plotting_place(n, q, 0, 0);
    case RJ_METHOD_MEDIAN_UNBIASED:
        return plotting_place(n, q, 1.0 / 3, 1.0 / 3);
    case RJ_METHOD_NORMAL_UNBIASED:
        return plotting_place(n, q, 0.375, 0.375);
    }
    return linear;
}

static expectation quantile_of(const sorted_slice *all, rj_method method, double q) {
    const double n = (double)all->count;
    if (n == 0)
        return (expectation){.value = NAN};
    const double place = fmin(fmax(place_of(method, n, q), 0), n - 1);
    const long double lower = all->values[(int64_t)floor(place)];
    const long double upper = all->values[(int64_t)ceil(place)];
    return (expectation){.value = lower + (place - floor(place)) * (upper - lower),
                         .least_size = fmaxl(fabsl(lower), fabsl(upper))};
}

bool expect_quantiles(const request *asked, const slice *part, expectation *expected,
                      problem *why) {
    const rj_op *op = &asked->op;
    sorted_slice all = {malloc((element_count(&part->shape) + 1) * sizeof *all.values), 0};
    if (!all.values)
        return fail(why, "no memory to sort a slice");
    slice_visit(asked, part, collect, &all);
    qsort(all.values, all.count, sizeof *all.values, by_value);
    if (op->kind == RJ_MEDIAN)
        *expected =
            quantile_of(&all, op->dialect == RJ_TORCH ? RJ_METHOD_LOWER : RJ_METHOD_LINEAR, 0.5);
    for (int i = 0; i < op->q.count; i++)
        expected[i] = quantile_of(&all, op->method, op->q.at[i]);
    free(all.values);
    return true;
}
