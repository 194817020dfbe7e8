#include "tests/support/select_check.h"

#include "tests/support/sides.h"
#include "tests/support/unit.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

typedef struct {
    trial *t;
    int64_t index;
    long double *values; /* those that are used */
    int64_t count;
    bool is_spoilt; /* by a NaN */
} sorted_slice;

static int by_value(const void *left, const void *right) {
    const long double a = *(const long double *)left, b = *(const long double *)right;
    return a == b ? !signbit(a) - !signbit(b) : (a > b) - (a < b);
}

static long double value_at(const trial *t, rj_dtype dtype, const void *array, int64_t offset) {
    const long double value = (long double)element_value(dtype, element_load(dtype, array, offset));
    return t->request.op.time_type[0] && value == INT64_MIN ? NAN : value;
}

static void sort_slice(sorted_slice *s, int64_t start, side_walk *walk) {
    const trial *t = s->t;
    cursor within = {.axes = &t->slices.slice};
    sides_next_slice(walk);
    s->count = 0;
    s->is_spoilt = false;
    for (int64_t left = view_count(&t->slices.slice); left > 0; left--) {
        const long double x =
            value_at(t, t->request.input.dtype, t->input, start + cursor_next(&within));
        if (sides_next_element(walk).is_masked)
            continue;
        s->is_spoilt |= isnan(x) && !t->request.op.skip_nan;
        if (!isnan(x))
            s->values[s->count++] = x;
    }
    qsort(s->values, (size_t)s->count, sizeof *s->values, by_value);
}

/* From 0, with the roundings of NumPy's f64. */
static double place_of(rj_method method, double n, double q) {
    static const double plotting[][2] = {[RJ_METHOD_INTERPOLATED_INVERTED_CDF] = {0, 1},
                                         [RJ_METHOD_HAZEN] = {0.5, 0.5},
                                         [RJ_METHOD_WEIBULL] = {0, 0},
                                         [RJ_METHOD_MEDIAN_UNBIASED] = {1.0 / 3, 1.0 / 3},
                                         [RJ_METHOD_NORMAL_UNBIASED] = {0.375, 0.375}};
    const double steps = (n - 1) * q, share = n * q;
    const double alpha = plotting[method][0], beta = plotting[method][1];
    const double places[] = {[RJ_METHOD_LINEAR] = steps,
                             [RJ_METHOD_LOWER] = floor(steps),
                             [RJ_METHOD_HIGHER] = ceil(steps),
                             [RJ_METHOD_MIDPOINT] = floor(steps) + (steps != floor(steps)) / 2.0,
                             [RJ_METHOD_NEAREST] = rint(steps),
                             [RJ_METHOD_INVERTED_CDF] = ceil(share - 1),
                             [RJ_METHOD_AVERAGED_INVERTED_CDF] =
                                 ceil(share) - (share == floor(share) ? 0.5 : 1),
                             [RJ_METHOD_CLOSEST_OBSERVATION] = rint(share) - 1};
    const double place = (int)method < COUNT_OF(places)
                             ? places[method]
                             : share + (alpha + q * (1 - alpha - beta)) - 1;
    return fmax(fmin(place, n - 1), 0);
}

static bool is_between(const trial *t, long double got, long double x, long double y,
                       double weight) {
    const rj_dtype result = t->inference.dtypes[0];
    if (isinf(x) || isinf(y))
        return isnan(x + y) ? isnan(got) : got == x + y;
    const quad exact = x + weight * ((quad)y - x);
    const quad size = quad_max(quad_abs(x), quad_abs(y));
    if (t->request.op.time_type[0])
        return got >= x && got <= y && quad_abs(got - exact) <= 1 + ((quad)y - x) * 0x1p-51;
    if (!(got >= element_convert(result, x) && got <= element_convert(result, y)))
        return false;
    const bool rounds_once = result == t->request.input.dtype && weight == 0.5;
    if (rounds_once && result == RJ_F64)
        return got == element_convert(result, exact);
    if (isinf(got)) /* in a narrower type */
        return isinf(
            (long double)element_convert(result, exact + (got > 0 ? size : -size) * 0x1p-50));
    const quad spacing = quad_max(element_ulp(RJ_F64, size), element_ulp(result, exact));
    return quad_abs(got - exact) <= (result == RJ_F64 ? 2 : 1) * spacing +
                                        (result != RJ_F64) * 2 * element_ulp(RJ_F64, size);
}

static bool check_quantile(const sorted_slice *s, double q, long double got) {
    const rj_op *op = &s->t->request.op;
    const rj_dtype result = s->t->inference.dtypes[0];
    if (s->is_spoilt || s->count == 0)
        return (is_float(result) || op->time_type[0] ? isnan(got) : got == 0) ||
               trial_fail(s->t, "slice %" PRId64 " has no quantile, but gives %.20Lg", s->index,
                          got);
    const double place = place_of(op->method, (double)s->count, q);
    const long double x = s->values[(int64_t)floor(place)], y = s->values[(int64_t)ceil(place)];
    const long double element = (long double)element_convert(result, x);
    if (by_value(&x, &y) == 0 ? by_value(&got, &element) == 0 && !isnan(got)
                              : is_between(s->t, got, x, y, place - floor(place)))
        return true;
    return trial_fail(s->t,
                      "slice %" PRId64 ", q %.17g: got %.20Lg, at place %.17g of %" PRId64
                      ", from %.20Lg to %.20Lg",
                      s->index, q, got, place, s->count, x, y);
}

static bool check_slice(const sorted_slice *s, int64_t offset) {
    const trial *t = s->t;
    const rj_quantiles q =
        t->request.op.kind == RJ_MEDIAN ? (rj_quantiles)RJ_QUANTILES(0.5) : t->request.op.q;
    long double got[RJ_MAX_OUTPUTS];
    for (int i = 0; i < q.count; i++) {
        got[i] = value_at(t, t->inference.dtypes[i], t->outputs[i], offset);
        if (!check_quantile(s, q.at[i], got[i]))
            return false;
        for (int j = 0; j < i; j++)
            if (q.at[j] <= q.at[i] ? got[j] > got[i] : got[j] < got[i])
                return trial_fail(s->t, "slice %" PRId64 " falls from q %.17g to %.17g", s->index,
                                  q.at[j], q.at[i]);
    }
    return true;
}

bool check_selection(trial *t) {
    sorted_slice s = {t, .values =
                             malloc(((size_t)view_count(&t->slices.slice) + 1) * sizeof *s.values)};
    assert_non_null(s.values);
    cursor starts = {.axes = &t->slices.starts}, outputs = {.axes = &t->out_view};
    side_walk walk = sides_begin(t);
    bool right = true;
    for (; right && s.index < view_count(starts.axes); s.index++) {
        sort_slice(&s, cursor_next(&starts), &walk);
        right = check_slice(&s, cursor_next(&outputs));
    }
    free(s.values);
    return right;
}
