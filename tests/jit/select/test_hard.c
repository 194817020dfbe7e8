/* Slices whose medians libraries are known to get wrong, and orders that make them slow. */
#include "tests/support/layout.h"
#include "tests/support/select_draw.h"
#include "tests/support/unit.h"
#include "tests/support/ways.h"

#include <math.h>

enum { MOST = 4 };

typedef struct {
    rj_op op;
    rj_dtype dtype;
    int count;
    long double x[MOST];
    long double result;
} hard_slice;

#define MEDIAN(...) {.kind = RJ_MEDIAN, __VA_ARGS__}
#define QUANTILE(share, ...) {.kind = RJ_QUANTILE, .q = RJ_QUANTILES(share), __VA_ARGS__}

/* Each result stays the same if every element is repeated an odd number of times. */
static const hard_slice slices[] = {
    {MEDIAN(), RJ_F64, 2, {1e308, 1e308}, 1e308},
    {MEDIAN(), RJ_F64, 2, {0x1.8p1023, 0x1.cp1023}, 0x1.ap1023},
    {MEDIAN(), RJ_F64, 2, {-DBL_MAX, DBL_MAX}, 0},
    {MEDIAN(), RJ_F64, 2, {0x1p-1074, 0x3p-1074}, 0x2p-1074},
    {MEDIAN(), RJ_F32, 2, {0x1.8p127, 0x1.cp127}, 0x1.ap127},
    {MEDIAN(), RJ_F16, 2, {60000, 65504}, 62752},
    {MEDIAN(), RJ_F32, 4, {INFINITY, INFINITY, 1, INFINITY}, INFINITY},
    {MEDIAN(), RJ_F32, 2, {-INFINITY, INFINITY}, NAN},
    {MEDIAN(), RJ_BF16, 2, {-INFINITY, 3}, -INFINITY},
    {MEDIAN(), RJ_F32, 3, {-0.0, 0, -0.0}, -0.0},
    {MEDIAN(), RJ_U8, 2, {250, 254}, 252},
    {MEDIAN(), RJ_I8, 2, {-128, 127}, -0.5},
    {MEDIAN(), RJ_BOOL, 2, {1, 0}, 0.5},
    {MEDIAN(), RJ_U32, 3, {UINT32_MAX, 0, UINT32_MAX}, UINT32_MAX},
    {MEDIAN(), RJ_F32, 3, {3, NAN, 1}, NAN},
    {MEDIAN(), RJ_F64, 3, {3, -NAN, 1}, NAN},
    {MEDIAN(.skip_nan = true), RJ_F32, 3, {3, NAN, 1}, 2},
    {MEDIAN(.skip_nan = true), RJ_F16, 2, {NAN, -NAN}, NAN},
    {MEDIAN(.time_type = "timedelta64[s]"), RJ_I64, 2, {-INT64_MAX, 1 - INT64_MAX}, -INT64_MAX},
    {MEDIAN(.time_type = "datetime64[s]"), RJ_I64, 3, {5, INT64_MIN, 9}, INT64_MIN},
    {MEDIAN(.time_type = "datetime64[s]", .skip_nan = true), RJ_I64, 3, {5, INT64_MIN, 9}, 7},
    {QUANTILE(0.5, .method = RJ_METHOD_LOWER),
     RJ_I64,
     3,
     {0x1p62L + 1, 0x1p62L + 3, 0},
     0x1p62L + 1},
    {QUANTILE(1, .method = RJ_METHOD_HIGHER), RJ_U64, 2, {UINT64_MAX, 0}, UINT64_MAX},
    {QUANTILE(0, .method = RJ_METHOD_LINEAR), RJ_F64, 2, {1, INFINITY}, 1},
    {QUANTILE(1, .method = RJ_METHOD_LINEAR), RJ_F32, 2, {-INFINITY, 1}, 1},
};

static void fill_repeated(trial *t, const hard_slice *hard) {
    cursor starts = {.axes = &t->slices.starts}, within = {.axes = &t->slices.slice};
    for (int64_t s = 0; s < view_count(starts.axes); s++) {
        const int64_t start = cursor_next(&starts);
        for (int64_t i = 0; i < view_count(within.axes); i++)
            element_store(hard->dtype, t->input, start + cursor_next(&within),
                          element_bits(hard->dtype, hard->x[(i + s) % hard->count]));
    }
}

/* By an unrolled network, a looped one, a scan that holds the slice, and one that sifts it. */
static bool hard_case(sweep_case *c) {
    static const int64_t repeats[] = {1, 21, 1, 30001}, outputs[] = {33, 33, 1, 1};
    int64_t digits = c->index;
    const int way = take_digit(&digits, COUNT_OF(repeats));
    const hard_slice *hard = &slices[take_digit(&digits, COUNT_OF(slices))];
    test_request request = request_of(hard->dtype);
    request.op = hard->op;
    request.op.size = sizeof request.op;
    request.options.cpu = test_targets[(c->index / 3 + digits) % TARGET_COUNT];
    layout_plain(&request, random_one_in(&c->rng, 2) ? FORM_ROW : FORM_COLUMN, outputs[way],
                 hard->count * repeats[way]);
    if (!sweep_compile(c, &request, NULL))
        return false;
    trial *t = &c->trial;
    fill_repeated(t, hard);
    if (!verify_all_ways(c))
        return false;
    const rj_dtype result = t->inference.dtypes[0];
    const long double got =
        (long double)element_value(result, element_load(result, t->outputs[0], 0));
    return (isnan(hard->result) ? isnan(got)
                                : got == hard->result && !signbit(got) == !signbit(hard->result)) ||
           trial_fail(t, "got %.20Lg, and not %.20Lg", got, hard->result);
}

static void hard_slices_in_every_way(void **state) {
    (void)state;
    sweep("hard", 4 * COUNT_OF(slices), TARGET_COUNT * 4 * COUNT_OF(slices), hard_case);
}

typedef enum {
    SORTED,
    REVERSED,
    CONSTANT,
    ALTERNATING,
    HALVES,
    ORGAN_PIPE,
    SAWTOOTH,
    MOSTLY_NAN,
    SATURATED,
    ORDERS
} order;

static quad awkward_value(order kind, rj_dtype dtype, int64_t i, int64_t count) {
    const quad top = (quad)element_types[dtype].highest;
    const quad values[ORDERS] = {[SORTED] = i,
                                 [REVERSED] = count - i,
                                 [CONSTANT] = 7,
                                 [ALTERNATING] = i % 2,
                                 [HALVES] = 2 * i < count ? top : 0,
                                 [ORGAN_PIPE] = 2 * i < count ? i : count - i,
                                 [SAWTOOTH] = i % 1024,
                                 [MOSTLY_NAN] = i % 1000 == 3 ? (quad)i : NAN,
                                 /* The top key of a wide integer is in no sample. */
                                 [SATURATED] = i % 5 < 2 ? top : (quad)i};
    return values[kind];
}

static bool order_case(sweep_case *c) {
    static const rj_dtype dtypes[] = {RJ_F32, RJ_I64, RJ_F64, RJ_U32};
    static const int64_t counts[] = {1000, 5000, 140000};
    const rj_dtype dtype = dtypes[c->index % COUNT_OF(dtypes)];
    const int64_t count = counts[c->index % COUNT_OF(counts)];
    test_request request = request_of(dtype);
    request.op =
        RJ_OP(.kind = RJ_QUANTILE, .q = RJ_QUANTILES(0.5, 0, 0.59, 1, 0.999), .skip_nan = true);
    request.input.shape = (rj_list)RJ_DIMS(count);
    request.options.cpu = test_targets[c->index % TARGET_COUNT];
    bool right = sweep_compile(c, &request, NULL);
    for (order kind = 0; right && kind < ORDERS; kind++) {
        for (int64_t i = 0; i < count; i++)
            element_store(dtype, c->trial.input, i,
                          element_bits(dtype, awkward_value(kind, dtype, i, count)));
        right = verify_all_ways(c);
    }
    return right;
}

static void awkward_orders(void **state) {
    (void)state;
    sweep("orders", 6, 12 * TARGET_COUNT, order_case);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(hard_slices_in_every_way),
        cmocka_unit_test(awkward_orders),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
