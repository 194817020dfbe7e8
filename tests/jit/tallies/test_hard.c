/* Inputs that libraries are known to get wrong, in every form that can take them. */
#include "tests/support/check.h"
#include "tests/support/draw.h"
#include "tests/support/hard.h"
#include "tests/support/run.h"
#include "tests/support/sweep.h"
#include "tests/support/unit.h"

#include <math.h>
#include <string.h>

enum { LONG_SLICE = 100000 };

static int64_t outputs_for(kernel_form form, rj_dtype dtype, int64_t count) {
    if (form == FORM_NARROW_COLUMN)
        return element_types[dtype].bytes == 8 ? 3 : 2;
    if (form == FORM_COLUMN)
        return count > LONG_SLICE ? 2 : 67;
    if (form == FORM_ROW)
        return count > LONG_SLICE || count < FORM_LIMIT ? 1 : 3;
    return count > LONG_SLICE ? 1 : 19;
}

/* A slice of one element has no reduced loop, and so no form of its own. */
static bool compile_in_form(sweep_case *c, test_request *request, kernel_form form, int64_t count) {
    layout_plain(request, form, outputs_for(form, request->input.dtype, count), count);
    return sweep_compile(c, request, count > 1 ? form_names[form] : NULL);
}

static bool can_take(kernel_form form, int64_t count) {
    return form != FORM_SHORT_ROW || count < FORM_LIMIT;
}

static bool table_case(sweep_case *c) {
    int64_t digits = c->index;
    const kernel_form form = take_digit(&digits, REDUCING_FORMS);
    const hard_input *hard = &hard_inputs[take_digit(&digits, hard_input_count)];
    const int64_t count = hard_count(hard);
    /* Long slices take one target in the quick run; the longest takes one in the full run. */
    const int64_t longest =
        full_run() ? (digits ? INT32_MAX : INT64_MAX) : (digits ? LONG_SLICE : INT32_MAX);
    if (!can_take(form, count) || count > longest)
        return true;
    test_request request = hard_request(hard);
    request.options.cpu = test_targets[digits];
    if (!compile_in_form(c, &request, form, count))
        return false;
    trial *t = &c->trial;
    hard_fill(t, hard);
    const rj_function function = rj_kernel_function(c->kernel);
    return (count > LONG_SLICE ? run_function(t, function) : run_at_both_guards(t, function)) &&
           hard_check(t, hard);
}

static void table_of_hard_inputs(void **state) {
    (void)state;
    const int cases = REDUCING_FORMS * hard_input_count * TARGET_COUNT;
    sweep("hard", cases, cases, table_case);
}

enum { MOST_SEVENS = 70 };

static bool nan_among_sevens_case(sweep_case *c) {
    int64_t digits = c->index;
    const kernel_form form = take_digit(&digits, REDUCING_FORMS);
    const int64_t count = take_digit(&digits, MOST_SEVENS) + 1;
    hard_input hard = {.dtype = RJ_F32, .skip_nan = take_digit(&digits, 2)};
    hard.results[0].stat = RJ_MAX;
    hard.results[0].value = hard.skip_nan && count > 1 ? 7 : NAN;
    test_request request = hard_request(&hard);
    request.options.cpu = test_targets[digits];
    if (!can_take(form, count))
        return true;
    if (!compile_in_form(c, &request, form, count))
        return false;
    hard.runs[0].value = hard.runs[2].value = 7;
    hard.runs[1].value = NAN;
    hard.runs[1].times = 1;
    for (int64_t position = 0; position < count; position++) {
        hard.runs[0].times = position;
        hard.runs[2].times = count - position - 1;
        hard_fill(&c->trial, &hard);
        if (!run_at_both_guards(&c->trial, rj_kernel_function(c->kernel)) ||
            !hard_check(&c->trial, &hard))
            return false;
    }
    return true;
}

static void one_nan_at_every_position(void **state) {
    (void)state;
    const int pass = REDUCING_FORMS * MOST_SEVENS * 2;
    sweep("sevens", pass, pass * TARGET_COUNT, nan_among_sevens_case);
}

/* Inputs whose point is their shape. */
static const struct {
    rj_stats stats;
    rj_list shape, axes;
    float input[6];
    double results[3][4];
} shaped[] = {
    {RJ_STATS(RJ_MAX, RJ_ARGMAX), RJ_DIMS(1, 2, 3), RJ_AXES(1, 2), {1, 4, 2, 0, 8, 8}, {{8}, {4}}},
    {RJ_STATS(RJ_SUM, RJ_MEAN, RJ_VAR),
     RJ_DIMS(0, 3),
     RJ_AXES(0),
     {0},
     {{0, 0, 0}, {NAN, NAN, NAN}, {NAN, NAN, NAN}}},
    {RJ_STATS(RJ_SUM_SQUARE), RJ_DIMS(2, 2), RJ_EMPTY, {1, -2, 3, 5}, {{1, 4, 9, 25}}},
    {RJ_STATS(RJ_LOGSUMEXP),
     RJ_DIMS(3, 2),
     RJ_AXES(1),
     {-INFINITY, -INFINITY, INFINITY, 1, 500, 500},
     {{-INFINITY, INFINITY, 500.69315}}},
};

static exact_result known(quad value) {
    return (exact_result){.value = value, .scale = quad_abs(value)};
}

static bool shaped_case(sweep_case *c) {
    int64_t digits = c->index;
    const int row = take_digit(&digits, COUNT_OF(shaped));
    test_request request = request_of(RJ_F32);
    request.op.stats = shaped[row].stats;
    request.op.axes = shaped[row].axes;
    request.input.shape = shaped[row].shape;
    request.options.cpu = test_targets[digits];
    if (!sweep_compile(c, &request, NULL))
        return false;
    trial *t = &c->trial;
    memcpy(t->input, shaped[row].input, t->in_buffer.size);
    bool right = sweep_verify(c);
    for (int output = 0; output < request.op.stats.count; output++)
        for (int64_t i = 0; right && i < view_count(&t->out_view); i++) {
            const exact_result exact = known(shaped[row].results[output][i]);
            right = check_element(t, output, i, i, &exact);
        }
    return right;
}

static void small_inputs_in_their_own_shapes(void **state) {
    (void)state;
    sweep("shaped", COUNT_OF(shaped) * TARGET_COUNT, COUNT_OF(shaped) * TARGET_COUNT, shaped_case);
}

/* Each window is the last one moved on by `step`; 2 makes it strided. */
static bool window_case(sweep_case *c) {
    const int64_t step = c->index + 1, windows = 100000;
    test_request request = request_of(RJ_F64);
    request.op = RJ_OP(.stats = RJ_STATS(RJ_MEAN), .axes = RJ_AXES(1));
    request.input.shape = (rj_list)RJ_DIMS(windows, 501);
    request.input.strides = (rj_list)RJ_DIMS(step, step);
    if (!sweep_compile(c, &request, NULL))
        return false;
    trial *t = &c->trial;
    for (int64_t i = 0; i < windows + 500; i++)
        ((double *)t->input)[i * step] = (double)i;
    bool right = run_at_both_guards(t, rj_kernel_function(c->kernel));
    for (int64_t i = 0; right && i < windows; i++) {
        const exact_result exact = known(i + 250);
        right = check_element(t, 0, i, i, &exact);
    }
    return right;
}

static void sliding_windows(void **state) {
    (void)state;
    sweep("windows", 2, 2, window_case);
}

static bool has_shape(trial *t, const rj_list *wanted) {
    const rj_list *shape = &t->inference.shape;
    return (shape->count == wanted->count &&
            memcmp(shape->at, wanted->at, (size_t)shape->count * sizeof shape->at[0]) == 0) ||
           trial_fail(t, "the output has the wrong shape");
}

static bool apart_axes_case(sweep_case *c) {
    static const rj_list shapes[] = {RJ_DIMS(10, 10), RJ_DIMS(10, 1, 10, 1)};
    test_request request = request_of(RJ_F32);
    request.op = RJ_OP(.stats = RJ_STATS(RJ_MEAN), .axes = RJ_AXES(1, 3),
                       .keepdims = c->index ? RJ_YES : RJ_NO);
    request.input.shape = (rj_list)RJ_DIMS(10, 2, 10, 9);
    return sweep_try(c, &request, "short row") && has_shape(&c->trial, &shapes[c->index]);
}

static void axes_that_lie_apart(void **state) {
    (void)state;
    sweep("apart", 2, 2, apart_axes_case);
}

static bool hard_tile_case(sweep_case *c) {
    static const rj_list multiples[] = {RJ_DIMS(0, 2), RJ_DIMS(-1, 2),
                                        RJ_DIMS(INT64_C(1) << 62, 1)};
    static const char *const complaints[] = {NULL, "-1", "overflow"};
    const char *complaint = complaints[c->index];
    test_request request = request_of(RJ_F32);
    request.op = RJ_OP(.kind = RJ_TILE, .multiples = multiples[c->index]);
    request.input.shape = (rj_list)RJ_DIMS(4, 3);
    if (!complaint)
        return sweep_try(c, &request, NULL) && has_shape(&c->trial, &(rj_list)RJ_DIMS(0, 6));
    c->trial.request = request;
    if (rj_compile(c->context, &request.op, &request.input, 1, NULL, &c->kernel) == RJ_OK)
        return trial_fail(&c->trial, "it was not refused");
    return strstr(rj_last_error(), complaint) ||
           trial_fail(&c->trial, "\"%s\" does not say \"%s\"", rj_last_error(), complaint);
}

static void tile_by_nothing_or_too_much(void **state) {
    (void)state;
    sweep("hard-tile", 3, 3, hard_tile_case);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(table_of_hard_inputs),
        cmocka_unit_test(one_nan_at_every_position),
        cmocka_unit_test(small_inputs_in_their_own_shapes),
        cmocka_unit_test(sliding_windows),
        cmocka_unit_test(axes_that_lie_apart),
        cmocka_unit_test(tile_by_nothing_or_too_much),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
