/* Constant data have a variance of exactly 0. Whether a rounding error shows depends on the length
 * and the value, so this tries many of both, on every target. */
#include "tests/support/check.h"
#include "tests/support/draw.h"
#include "tests/support/layout.h"
#include "tests/support/run.h"
#include "tests/support/sweep.h"
#include "tests/support/unit.h"

#include <math.h>

enum { VALUES_PER_KERNEL = 12 };

static uint64_t draw_constant(random_source *rng, rj_dtype dtype) {
    static const long double usual[] = {255, 288.15, 0.1, -9999, 9.96921e36, 1e-30};
    const element_type *type = &element_types[dtype];
    const uint64_t bits =
        random_one_in(rng, 2) ? element_bits(dtype, RANDOM_PICK(rng, usual)) : random_bits(rng);
    return quad_is_finite(element_value(dtype, bits)) ? bits : element_bits(dtype, type->highest);
}

/* With `has_gaps`, one element in eleven is NaN, the first among them. */
static void fill(trial *t, uint64_t bits, bool has_gaps) {
    const rj_dtype dtype = t->request.input.dtype;
    const uint64_t nan = element_bits(dtype, NAN);
    cursor starts = {.axes = &t->slices.starts}, within = {.axes = &t->slices.slice};
    const int64_t count = view_count(within.axes);
    for (int64_t slices = view_count(starts.axes); slices > 0; slices--) {
        const int64_t start = cursor_next(&starts);
        for (int64_t i = 0; i < count; i++)
            element_store(dtype, t->input, start + cursor_next(&within),
                          has_gaps && i % 11 == 0 ? nan : bits);
    }
}

static bool try_constants(sweep_case *c, const test_request *request) {
    if (!sweep_compile(c, request, NULL))
        return false;

    trial *t = &c->trial;
    for (int i = 0; i < VALUES_PER_KERNEL; i++) {
        t->data_name = "constant, whose bits are the seed";
        t->data_seed = draw_constant(&c->rng, request->input.dtype);
        fill(t, t->data_seed, request->op.skip_nan && i % 2);
        if (!run_function(t, rj_kernel_function(c->kernel)) ||
            !check_known(t, 0, &(exact_result){.value = 0}))
            return false;
    }
    return true;
}

static bool constant_case(sweep_case *c) {
    static const rj_stats sets[] = {RJ_STATS(RJ_VAR, RJ_MEAN), RJ_STATS(RJ_STD, RJ_SUM),
                                    RJ_STATS(RJ_VAR)};
    int64_t digits = c->index;
    const char *cpu = test_targets[take_digit(&digits, TARGET_COUNT)];
    const kernel_form form = take_digit(&digits, REDUCING_FORMS);
    test_request request = request_of(take_digit(&digits, 2) ? draw_dtype(&c->rng) : RJ_F32);
    request.options.cpu = cpu;
    request.op.stats = RANDOM_PICK(&c->rng, sets);
    request.op.skip_nan = is_float(request.input.dtype) && random_one_in(&c->rng, 3);
    if (random_one_in(&c->rng, 4))
        request.op.out_dtype = random_between(&c->rng, RJ_F16, RJ_F64);
    layout_large(&c->rng, &request, form, random_between(&c->rng, 2000, 120000));
    return try_constants(c, &request);
}

static void every_form_and_type(void **state) {
    (void)state;
    const int pass = TARGET_COUNT * REDUCING_FORMS * 2;
    sweep("constant", 2 * pass, 30 * pass, constant_case);
}

/* Beside a mean, a variance borrows its sum; about one length in twenty is then a hard one. */
static bool length_case(sweep_case *c) {
    test_request request = request_of(RJ_F32);
    request.options.cpu = test_targets[c->index % TARGET_COUNT];
    request.op.stats = (rj_stats)RJ_STATS(RJ_VAR, RJ_MEAN);
    layout_plain(&request, FORM_ROW, 1, random_between(&c->rng, 30000, 100000));
    return try_constants(c, &request);
}

static void rows_of_many_lengths(void **state) {
    (void)state;
    sweep("constant-rows", 40 * TARGET_COUNT, 400 * TARGET_COUNT, length_case);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_form_and_type),
                                       cmocka_unit_test(rows_of_many_lengths)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
