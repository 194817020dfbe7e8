/* Slices that libraries are known to normalise wrongly, with values that were worked out apart from
 * the reference. Each runs in every form and on every target, alone and repeated to a long slice.
 */
#include "tests/support/draw.h"
#include "tests/support/layout.h"
#include "tests/support/sides.h"
#include "tests/support/unit.h"
#include "tests/support/ways.h"

#include <math.h>

enum { MOST = 5 };

typedef struct {
    rj_op op;
    rj_dtype dtype;
    int count;
    long double x[MOST];
    double y[MOST];
    unsigned masked; /* a bit for each element */
} hard_slice;

#define EPS(value) .eps = RJ_REAL(value)
#define ROOT_1_5 1.224744871391589

static const hard_slice slices[] = {
    {{.kind = RJ_LAYER_NORM, EPS(0)},
     RJ_F32,
     3,
     {30000, 30001, 30002},
     {-ROOT_1_5, 0, ROOT_1_5},
     0},
    {{.kind = RJ_LAYER_NORM}, RJ_F32, 5, {0.1, 0.1, 0.1, 0.1, 0.1}, {0}, 0},
    {{.kind = RJ_LAYER_NORM, EPS(0)}, RJ_F32, 2, {16777214, 16777215}, {-1, 1}, 0},
    {{.kind = RJ_LAYER_NORM},
     RJ_F32,
     3,
     {3e38, -3e38, -3e38},
     {M_SQRT2, -M_SQRT1_2, -M_SQRT1_2},
     0},
    {{.kind = RJ_LAYER_NORM, EPS(0)}, RJ_F32, 2, {0, 0x1p-149}, {-1, 1}, 0},
    {{.kind = RJ_LAYER_NORM, EPS(1e-300)}, RJ_F32, 2, {3e38, 3e38}, {0, 0}, 0},
    {{.kind = RJ_LAYER_NORM, EPS(0)}, RJ_F32, 2, {7, 7}, {NAN, NAN}, 0},
    {{.kind = RJ_LAYER_NORM}, RJ_F64, 2, {1e308, -1e308}, {1, -1}, 0},
    {{.kind = RJ_LAYER_NORM}, RJ_F64, 2, {1e308, 1e308}, {0, 0}, 0},
    {{.kind = RJ_LAYER_NORM, EPS(0)}, RJ_I64, 2, {0x1p62L + 1, 0x1p62L + 3}, {-1, 1}, 0},
    {{.kind = RJ_LAYER_NORM}, RJ_U64, 2, {0x1p63L + 901, 0x1p63L + 901}, {0, 0}, 0},
    {{.kind = RJ_LAYER_NORM, EPS(0)}, RJ_U8, 2, {250, 254}, {-1, 1}, 0},
    {{.kind = RJ_LAYER_NORM, EPS(0), .skip_nan = true}, RJ_F32, 3, {1, NAN, 3}, {-1, NAN, 1}, 0},
    {{.kind = RJ_RMS_NORM}, RJ_F16, 2, {300, -300}, {1, -1}, 0},
    {{.kind = RJ_RMS_NORM}, RJ_F32, 2, {1e30, -1e30}, {1, -1}, 0},
    {{.kind = RJ_RMS_NORM}, RJ_BF16, 2, {1e38, -1e38}, {1, -1}, 0},
    {{.kind = RJ_RMS_NORM}, RJ_F64, 2, {1e-200, -1e-200}, {1e-197, -1e-197}, 0},
    {{.kind = RJ_NORMALIZE}, RJ_F32, 2, {0, 0}, {0, 0}, 0},
    {{.kind = RJ_NORMALIZE, EPS(0)}, RJ_F32, 2, {0x3p-149, 0x4p-149}, {0.6, 0.8}, 0},
    {{.kind = RJ_NORMALIZE, EPS(0), .p = RJ_REAL(1)},
     RJ_F64,
     2,
     {0x3p-1074, -0x1p-1074},
     {0.75, -0.25},
     0},
    {{.kind = RJ_SOFTMAX}, RJ_F32, 3, {10000, 10000, -INFINITY}, {0.5, 0.5, 0}, 0},
    {{.kind = RJ_SOFTMAX}, RJ_F32, 2, {-INFINITY, -INFINITY}, {NAN, NAN}, 0},
    {{.kind = RJ_SOFTMAX}, RJ_F32, 2, {1, NAN}, {NAN, NAN}, 0},
    {{.kind = RJ_SOFTMAX}, RJ_F32, 2, {1, INFINITY}, {NAN, NAN}, 0},
    {{.kind = RJ_SOFTMAX}, RJ_F32, 3, {1, NAN, 1}, {0.5, 0, 0.5}, 2},
    {{.kind = RJ_SOFTMAX}, RJ_F32, 2, {1, NAN}, {0, 0}, 3},
    {{.kind = RJ_SOFTMAX}, RJ_F32, 2, {-FLT_MAX, -FLT_MAX}, {0.5, 0.5}, 0},
    {{.kind = RJ_SOFTMAX}, RJ_F32, 2, {-25, -85}, {1, 8.75651076269652e-27}, 0},
    {{.kind = RJ_SOFTMAX, .scale = RJ_REAL(0)}, RJ_F32, 2, {3e38, -3e38}, {0.5, 0.5}, 0},
    {{.kind = RJ_LOG_SOFTMAX}, RJ_F32, 2, {0, -200}, {0, -200}, 0},
    {{.kind = RJ_LOG_SOFTMAX, .scale = RJ_REAL(-0.25)},
     RJ_F32,
     2,
     {0x1p127, -0x1p127},
     {-0x1p126, 0},
     0},
    {{.kind = RJ_LOG_SOFTMAX}, RJ_F32, 2, {-18, 0}, {-18, -1.5229979628736488e-08}, 0},
    {{.kind = RJ_LOG_SOFTMAX}, RJ_F64, 2, {5, NAN}, {0, -INFINITY}, 2},
};

/* Of an element, once its slice is repeated. */
static double expected(const hard_slice *hard, int element, int64_t repeats) {
    const double y = hard->y[element];
    switch (hard->op.kind) {
    case RJ_NORMALIZE:
        return y / (hard->op.p.set ? (double)repeats : sqrt((double)repeats));
    case RJ_SOFTMAX:
        return y / (double)repeats;
    case RJ_LOG_SOFTMAX:
        return y - log((double)repeats);
    default:
        return y;
    }
}

static bool is_near(rj_dtype dtype, double got, double wanted) {
    if (!isfinite(wanted) || wanted == 0)
        return got == wanted || (isnan(got) && isnan(wanted));
    if (dtype == RJ_F64)
        return fabs(got / wanted - 1) <= 0x1p-36;
    return fabs(got - wanted) <=
           (element_types[dtype].bytes == 2 ? 1 : 4) * element_ulp(dtype, wanted);
}

/* The mask has the data's strides. Every other slice stays 0, and must not be spoilt. */
static void fill(trial *t, const hard_slice *hard) {
    cursor starts = {.axes = &t->slices.starts};
    for (int64_t slice = 0; slice < view_count(starts.axes); slice++) {
        const int64_t start = cursor_next(&starts);
        cursor within = {.axes = &t->slices.slice};
        for (int64_t i = 0; i < view_count(within.axes); i++) {
            const int64_t at = start + cursor_next(&within);
            const int element = (int)(i % hard->count);
            element_store(hard->dtype, t->input, at,
                          element_bits(hard->dtype, slice % 2 ? 0 : hard->x[element]));
            if (hard->masked)
                element_store(RJ_BOOL, t->sides[0].plain, at, !(hard->masked >> element & 1));
        }
    }
}

static bool has_expected_values(trial *t, const hard_slice *hard, int64_t repeats) {
    const rj_dtype result = t->inference.dtypes[0];
    cursor within = {.axes = &t->slices.slice};
    for (int64_t i = 0; i < repeats * hard->count; i++) {
        const double got = (double)element_value(
            result, element_load(result, t->outputs[0], cursor_next(&within)));
        const double wanted = expected(hard, (int)(i % hard->count), repeats);
        if (!is_near(result, got, wanted))
            return trial_fail(t, "element %d is %.17g, and not %.17g", (int)i, got, wanted);
    }
    return true;
}

static bool table_case(sweep_case *c) {
    static const int64_t repeat_counts[] = {1, 1, 32, 4096};
    int64_t digits = c->index;
    const int row = take_digit(&digits, COUNT_OF(slices));
    const hard_slice *hard = &slices[row];
    const int64_t repeats = repeat_counts[take_digit(&digits, COUNT_OF(repeat_counts))];
    const int64_t turn = row + c->index / COUNT_OF(slices);
    test_request request = request_of(hard->dtype);
    request.op = hard->op;
    request.op.size = sizeof request.op;
    request.options.cpu = test_targets[(turn + digits / REDUCING_FORMS) % TARGET_COUNT];
    const kernel_form form = (kernel_form)((turn + digits) % REDUCING_FORMS);
    layout_plain(&request, form, form == FORM_NARROW_COLUMN || repeats > 32 ? 3 : 35,
                 repeats * hard->count);
    request.options.out_strides = request.input.strides;
    if (hard->masked)
        add_side(&request, RJ_MASK, RJ_BOOL, 0)->strides = request.input.strides;
    if (!sweep_compile(c, &request, NULL))
        return false;
    fill(&c->trial, hard);
    return verify_all_ways(c) && has_expected_values(&c->trial, hard, repeats);
}

static void table_of_hard_slices(void **state) {
    (void)state;
    const int pass = 4 * COUNT_OF(slices);
    sweep("hard", pass, pass * REDUCING_FORMS * TARGET_COUNT, table_case);
}

/* Equal terms round alike, so the errors of very many small ones do not cancel. They would all
 * reach the result of the one large element. */
static bool crowd_case(sweep_case *c) {
    static const double peaks[] = {0.3, -20, 25, 27, 40, 53, -27, 1000};
    static const double scales[] = {1, 0.17677669529663687, 1.0 / 3};
    const rj_dtype dtype = c->index % 4 == 3 ? RJ_F64 : RJ_F32;
    const int64_t count = random_between(&c->rng, 3000, full_run() ? 200000 : 20000);
    const double scale = RANDOM_PICK(&c->rng, scales);
    test_request request = request_of(dtype);
    request.op = RJ_OP(.kind = c->index % 3 ? RJ_SOFTMAX : RJ_LOG_SOFTMAX, .scale = RJ_REAL(scale));
    request.input.shape = (rj_list)RJ_DIMS(count);
    request.options.cpu = RANDOM_PICK(&c->rng, test_targets);
    if (!sweep_compile(c, &request, NULL))
        return false;
    for (int i = 0; i < COUNT_OF(peaks); i++) {
        const double peak = peaks[i] + random_fraction(&c->rng);
        const double crowd = peak - log((double)count) + 2 * random_fraction(&c->rng);
        const int64_t place = random_below(&c->rng, count);
        for (int64_t at = 0; at < count; at++)
            element_store(dtype, c->trial.input, at,
                          element_bits(dtype, (at == place ? peak : crowd) / scale));
        if (!verify_all_ways(c))
            return false;
    }
    return true;
}

static void one_peak_over_a_crowd_of_equal_terms(void **state) {
    (void)state;
    sweep("crowd", 8, 120, crowd_case);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(table_of_hard_slices),
        cmocka_unit_test(one_peak_over_a_crowd_of_equal_terms),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
