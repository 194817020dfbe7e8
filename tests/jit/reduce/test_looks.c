/* Ordinary data are read once: a variance or a norm takes no second look at data that have an
 * offset, or that are constant, zero or sorted. */
#include "tests/support/draw.h"
#include "tests/support/layout.h"
#include "tests/support/paths.h"
#include "tests/support/sweep.h"
#include "tests/support/unit.h"

typedef enum { OFFSET, CONSTANT, ZERO, SORTED, ORDINARY_KINDS, OUTLIER_FIRST } kind;

static const char *const kind_names[] = {"offset", "constant", "zero",
                                         "sorted", [OUTLIER_FIRST] = "an outlier first"};

static long double value_of(random_source *rng, kind which, int64_t at, int64_t count) {
    switch (which) {
    case OFFSET:
        return 280 + random_below(rng, 1600) / 100.0L;
    case CONSTANT:
        return 288.15L;
    case SORTED:
        return 100.0L * at / count;
    default:
        return which == OUTLIER_FIRST && at == 0 ? 1e9L : 0;
    }
}

/* Gives false if the result is wrong. */
static bool run_on(sweep_case *c, kind which) {
    trial *t = &c->trial;
    const rj_dtype dtype = t->request.input.dtype;
    cursor starts = {.axes = &t->slices.starts}, within = {.axes = &t->slices.slice};
    const int64_t count = view_count(within.axes);
    for (int64_t slices = view_count(starts.axes); slices > 0; slices--) {
        const int64_t start = cursor_next(&starts);
        for (int64_t i = 0; i < count; i++)
            element_store(dtype, t->input, start + cursor_next(&within),
                          element_bits(dtype, value_of(&c->rng, which, i, count)));
    }
    t->data_name = kind_names[which];
    return sweep_verify(c);
}

static bool ordinary_case(sweep_case *c) {
    static const rj_dtype types[] = {RJ_F16, RJ_BF16, RJ_F32, RJ_F64};
    static const rj_stats sets[] = {RJ_STATS(RJ_VAR, RJ_MEAN), RJ_STATS(RJ_STD), RJ_STATS(RJ_L2)};
    /* Only a fused multiply-add tells zeros from tiny numbers at no cost. */
    static const char *const cpus[] = {"haswell", "znver4", "skylake-avx512"};
    int64_t digits = c->index;
    const kernel_form form = take_digit(&digits, REDUCING_FORMS);
    test_request request = request_of(types[take_digit(&digits, COUNT_OF(types))]);
    request.op.stats = sets[take_digit(&digits, COUNT_OF(sets))];
    request.options.cpu = RANDOM_PICK(&c->rng, cpus);
    layout_large(&c->rng, &request, form, 20000);
    paths_begin();
    if (!sweep_compile(c, &request, NULL))
        return false;
    for (kind which = 0; which < ORDINARY_KINDS; which++)
        if (!run_on(c, which) ||
            (paths_took_second_look() && !trial_fail(&c->trial, "a block was read again")))
            return false;
    return true;
}

static void ordinary_data_are_read_once(void **state) {
    (void)state;
    sweep("ordinary", 60, 600, ordinary_case);
}

static bool outlier_case(sweep_case *c) {
    test_request request = request_of(RJ_F64);
    request.op.stats = (rj_stats)RJ_STATS(RJ_VAR);
    layout_plain(&request, FORM_ROW, 1, 1000);
    paths_begin();
    return sweep_compile(c, &request, NULL) && run_on(c, OUTLIER_FIRST) &&
           (paths_took_second_look() || trial_fail(&c->trial, "no second look was seen"));
}

static void an_outlier_as_the_shift_is_read_again(void **state) {
    (void)state;
    sweep("outlier", 1, 1, outlier_case);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(ordinary_data_are_read_once),
                                       cmocka_unit_test(an_outlier_as_the_shift_is_read_again)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
