/* Statistics, types, forms and targets against the reference. */
#include "jit/jit.h"
#include "shape/plan/exact.h"
#include "shape/schedule/schedule.h"
#include "tests/support/draw.h"
#include "tests/support/layout.h"
#include "tests/support/paths.h"
#include "tests/support/sweep.h"
#include "tests/support/unit.h"

#include <stdlib.h>

static void draw_small(sweep_case *c, test_request *request, kernel_form form) {
    layout_small(&c->rng, request, form);
    if (random_one_in(&c->rng, 2))
        layout_disguise(&c->rng, request);
}

static bool try_and_count_paths(sweep_case *c, const test_request *request, const char *form) {
    paths_begin();
    const bool right = sweep_try(c, request, form);
    paths_end(request);
    return right;
}

/* Probes change a kernel's code a little, so every other kernel goes without. */
static bool finish_and_try(sweep_case *c, test_request *request, rj_dtype result,
                           const char *form) {
    draw_attributes(&c->rng, request);
    ask_for_result(request, result);
    if (random_one_in(&c->rng, 5))
        draw_out_strides(&c->rng, request);
    return (random_one_in(&c->rng, 2) ? try_and_count_paths : sweep_try)(c, request, form);
}

static rj_dtype maybe_a_result_type(sweep_case *c) {
    return random_one_in(&c->rng, 4) ? draw_dtype(&c->rng) : RJ_DTYPE_UNSET;
}

static test_request any_type_and_target(sweep_case *c) {
    test_request request = request_of(draw_dtype(&c->rng));
    request.options.cpu = RANDOM_PICK(&c->rng, test_targets);
    return request;
}

/* Each pass over the three tables moves every entry on to the next target. */
static bool statistic_case(sweep_case *c) {
    int64_t digits = c->index;
    const kernel_form form = take_digit(&digits, REDUCING_FORMS);
    const rj_stat stat = take_digit(&digits, STAT_COUNT) + 1;
    const rj_dtype dtype = DTYPE_COUNT - take_digit(&digits, DTYPE_COUNT);
    test_request request = request_of(dtype);
    request.op.stats = (rj_stats)RJ_STATS(stat);
    request.options.cpu = test_targets[(digits + form + stat + dtype) % TARGET_COUNT];
    draw_small(c, &request, form);
    return finish_and_try(c, &request, RJ_DTYPE_UNSET, form_names[form]);
}

static void every_statistic_of_every_type_in_every_form(void **state) {
    (void)state;
    const int pass = REDUCING_FORMS * STAT_COUNT * DTYPE_COUNT;
    sweep("statistics", pass, TARGET_COUNT * pass, statistic_case);
}

/* Each pass moves every pair of statistic and result type on to the next input type. */
static bool result_type_case(sweep_case *c) {
    int64_t digits = c->index;
    const rj_stat stat = take_digit(&digits, STAT_COUNT) + 1;
    const rj_dtype result = take_digit(&digits, DTYPE_COUNT) + 1;
    const kernel_form form = random_below(&c->rng, REDUCING_FORMS);
    test_request request = any_type_and_target(c);
    request.input.dtype = (4 * digits + stat + 2 * (int64_t)result) % DTYPE_COUNT + 1;
    request.op.stats = (rj_stats)RJ_STATS(stat);
    draw_small(c, &request, form);
    return finish_and_try(c, &request, result, form_names[form]);
}

static void every_statistic_in_every_result_type(void **state) {
    (void)state;
    const int pass = STAT_COUNT * DTYPE_COUNT;
    sweep("results", 2 * pass, DTYPE_COUNT * pass, result_type_case);
}

static bool set_case(sweep_case *c) {
    const kernel_form form = c->index % REDUCING_FORMS;
    const bool takes_all = c->index / REDUCING_FORMS % 12 == 11;
    test_request request = any_type_and_target(c);
    draw_small(c, &request, form);
    draw_stats(&c->rng, &request, takes_all ? STAT_COUNT : (int)random_between(&c->rng, 2, 5));
    return finish_and_try(c, &request, maybe_a_result_type(c), form_names[form]);
}

static void sets_of_statistics(void **state) {
    (void)state;
    sweep("sets", 120, 1500, set_case);
}

static bool view_case(sweep_case *c) {
    static const int ranks[] = {0, 1, 2, 2, 3, 3, 3, 4, 4, 5, 6, RJ_MAX_RANK};
    const int rank = ranks[c->index % COUNT_OF(ranks)];
    test_request request = any_type_and_target(c);
    layout_small_view(&c->rng, &request, rank);
    draw_stats(&c->rng, &request, (int)random_between(&c->rng, 1, 3));
    return finish_and_try(c, &request, maybe_a_result_type(c), NULL);
}

static void any_rank_axes_and_strides(void **state) {
    (void)state;
    sweep("views", 360, 6000, view_case);
}

static bool empty_case(sweep_case *c) {
    test_request request = request_of(c->index % DTYPE_COUNT + 1);
    layout_plain(&request, random_below(&c->rng, REDUCING_FORMS), random_between(&c->rng, 1, 70),
                 c->index / DTYPE_COUNT % 2);
    draw_stats(&c->rng, &request, STAT_COUNT);
    return finish_and_try(c, &request, maybe_a_result_type(c), NULL);
}

static void slices_of_no_element_or_one(void **state) {
    (void)state;
    sweep("empty", 2 * DTYPE_COUNT, 20 * DTYPE_COUNT, empty_case);
}

static bool long_case(sweep_case *c) {
    int64_t digits = c->index;
    const kernel_form form = take_digit(&digits, REDUCING_FORMS);
    test_request request = any_type_and_target(c);
    request.op.stats = (rj_stats)RJ_STATS(take_digit(&digits, STAT_COUNT) + 1);
    const bool is_longest = form != FORM_SHORT_ROW && random_one_in(&c->rng, 6);
    layout_large(&c->rng, &request, form, is_longest ? 1000000 : 150000);
    if (!is_longest && random_one_in(&c->rng, 2))
        layout_disguise(&c->rng, &request);
    return finish_and_try(c, &request, RJ_DTYPE_UNSET, form_names[form]);
}

static void many_blocks_and_chunks(void **state) {
    (void)state;
    const int pass = REDUCING_FORMS * STAT_COUNT;
    sweep("long", pass, 12 * pass, long_case);
}

/* Beyond the cache, schedules change: they prefetch, and cut columns into short blocks. */
static bool large_view_case(sweep_case *c) {
    test_request request = any_type_and_target(c);
    layout_large_view(&c->rng, &request, 600000 / (int64_t)rj_dtype_size(request.input.dtype));
    draw_stats(&c->rng, &request, (int)random_between(&c->rng, 1, 2));
    return finish_and_try(c, &request, RJ_DTYPE_UNSET, NULL);
}

static void views_beyond_the_cache(void **state) {
    (void)state;
    sweep("large views", 16, 400, large_view_case);
}

/* Large enough that a quick look comes first, and long products take the careful one. */
static bool product_case(sweep_case *c) {
    const kernel_form form = c->index % REDUCING_FORMS;
    test_request request = any_type_and_target(c);
    request.op.stats = (rj_stats)RJ_STATS(RJ_PROD, RJ_SUM, RJ_VAR);
    request.op.stats.count = (int)random_between(&c->rng, 1, 3);
    layout_large(&c->rng, &request, form, 15000);
    const rj_dtype result = is_float(request.input.dtype) ? RJ_DTYPE_UNSET : RJ_F64;
    return finish_and_try(c, &request, result, form_names[form]);
}

static void products_that_first_try_no_exponent(void **state) {
    (void)state;
    sweep("products", 50, 500, product_case);
}

static bool truncated_case(sweep_case *c) {
    const kernel_form form = c->index % REDUCING_FORMS;
    test_request request = any_type_and_target(c);
    request.input.dtype = random_between(&c->rng, RJ_BOOL, RJ_U64);
    request.op.stats = (rj_stats)RJ_STATS(RJ_VAR, RJ_STD, RJ_L2);
    draw_small(c, &request, form);
    return finish_and_try(c, &request, random_between(&c->rng, RJ_I8, RJ_U64), form_names[form]);
}

static void variances_and_norms_that_are_integers(void **state) {
    (void)state;
    sweep("truncated", 60, 1000, truncated_case);
}

/* Blocks that are long enough for a bad shift to cancel too much. */
static bool shifted_case(sweep_case *c) {
    static const rj_dtype narrow[] = {RJ_F16, RJ_BF16, RJ_F32};
    int64_t digits = c->index;
    const kernel_form form = take_digit(&digits, REDUCING_FORMS);
    test_request request = any_type_and_target(c);
    request.input.dtype = narrow[take_digit(&digits, COUNT_OF(narrow))];
    request.op.stats =
        digits % 2 ? (rj_stats)RJ_STATS(RJ_STD) : (rj_stats)RJ_STATS(RJ_VAR, RJ_MEAN);
    layout_large(&c->rng, &request, form, 60000);
    return finish_and_try(c, &request, RJ_DTYPE_UNSET, form_names[form]);
}

static void variances_of_long_blocks(void **state) {
    (void)state;
    sweep("shifted", 30, 600, shifted_case);
}

static int candidate_count(const test_request *request) {
    rj_plan plan;
    rj_schedule schedule;
    const rj_target *target;
    assert_int_equal(rj_plan_make(&request->op, &request->input, 1, NULL, &plan), RJ_OK);
    assert_int_equal(rj_jit_target(request->options.cpu, &target), RJ_OK);
    rj_schedule_make(&plan, target->tuning, &schedule);
    return schedule.reduce.panels_tried;
}

/* The cost model decides only speed, so every panel that it ranks must be right. */
static bool candidate_case(sweep_case *c) {
    const kernel_form form = c->index % REDUCING_FORMS;
    test_request request = any_type_and_target(c);
    if (random_one_in(&c->rng, 4))
        layout_large(&c->rng, &request, form, 40000);
    else
        draw_small(c, &request, form);
    draw_stats(&c->rng, &request, (int)random_between(&c->rng, 1, 2));
    draw_attributes(&c->rng, &request);
    request.options.candidate = (uint16_t)random_below(&c->rng, candidate_count(&request));
    return sweep_try(c, &request, form_names[form]);
}

static void panels_that_the_search_passes_over(void **state) {
    (void)state;
    sweep("candidates", 150, 3000, candidate_case);
}

static bool joined_case(sweep_case *c) {
    static const rj_dtype narrow[] = {RJ_I8, RJ_U8, RJ_I16, RJ_U16, RJ_I32};
    int64_t digits = c->index;
    test_request request = any_type_and_target(c);
    request.input.dtype = narrow[take_digit(&digits, COUNT_OF(narrow))];
    request.op.stats = digits % 2 ? (rj_stats)RJ_STATS(RJ_PROD) : (rj_stats)RJ_STATS(RJ_VAR, RJ_L2);
    layout_plain(&request, FORM_ROW, random_between(&c->rng, 1, 5),
                 random_between(&c->rng, 300, 9000));
    return finish_and_try(c, &request, maybe_a_result_type(c), NULL);
}

static void narrow_integers_in_joined_lanes(void **state) {
    (void)state;
    sweep("joined", 40, 800, joined_case);
}

/* Short slices of a view in Fortran order, whose results are in C order. */
static bool transposed_case(sweep_case *c) {
    test_request request = any_type_and_target(c);
    const int64_t count = random_between(&c->rng, 2, 7);
    const int64_t inner = random_between(&c->rng, 33, 300);
    request.input.shape = (rj_list)RJ_DIMS(count, inner, random_between(&c->rng, 2, 40));
    request.input.strides = (rj_list)RJ_DIMS(1, count, count * inner);
    request.op.axes = (rj_list)RJ_AXES(0);
    draw_stats(&c->rng, &request, (int)random_between(&c->rng, 1, 2));
    return finish_and_try(c, &request, maybe_a_result_type(c), NULL);
}

static void results_in_another_order(void **state) {
    (void)state;
    sweep("transposed", 40, 800, transposed_case);
}

/* Requests for the paths that random ones seldom take. */
static const struct {
    rj_stat stat;
    rj_dtype dtype;
    rj_list shape, strides, axes;
} rare[] = {
    {RJ_VAR, RJ_F64, RJ_DIMS(300007), {0}, RJ_AXES(0)},
    {RJ_VAR, RJ_F32, RJ_DIMS(50, 701), {0}, RJ_AXES(1)},
    {RJ_PROD, RJ_F32, RJ_DIMS(3, 20011), {0}, RJ_AXES(1)},
    {RJ_SUM, RJ_F64, RJ_DIMS(90, 3001), {0}, RJ_AXES(0)},
    {RJ_MAX, RJ_F64, RJ_DIMS(43, 3200), {0}, RJ_AXES(0)},
    {RJ_MAX, RJ_F64, RJ_DIMS(80, 7, 256), {0}, RJ_AXES(1)},
    {RJ_SUM, RJ_F64, RJ_DIMS(50, 50, 30), RJ_DIMS(4000, 70, 1), RJ_AXES(0, 2)},
    {RJ_SUM, RJ_F64, RJ_DIMS(9, 14, 1201), {0}, RJ_AXES(0, 2)},
    {RJ_VAR, RJ_F32, RJ_DIMS(400, 701), {0}, RJ_AXES(1)},
    {RJ_MEAN, RJ_F64, RJ_DIMS(263, 517), {0}, RJ_AXES(0)},
    {RJ_ARGMIN, RJ_F32, RJ_DIMS(263, 517), {0}, RJ_AXES(0)},
    {RJ_SUM, RJ_F64, RJ_DIMS(1303, 131), {0}, RJ_AXES(1)},
    {RJ_VAR, RJ_U8, RJ_DIMS(3, 4001), {0}, RJ_AXES(1)},
    {RJ_MAX, RJ_F32, RJ_DIMS(3, 200, 50), RJ_DIMS(1, 3, 600), RJ_AXES(0)},
    {RJ_ANY, RJ_BOOL, RJ_DIMS(9, 3000), {0}, RJ_AXES(1)},
    {RJ_ARGMAX, RJ_F32, RJ_DIMS(9, 300), RJ_DIMS(-301, 1), RJ_AXES(0, 1)},
};

static bool rare_case(sweep_case *c) {
    int64_t digits = c->index;
    const int row = take_digit(&digits, COUNT_OF(rare));
    test_request request = request_of(rare[row].dtype);
    request.op = RJ_OP(.stats = RJ_STATS(rare[row].stat), .axes = rare[row].axes);
    request.input.shape = rare[row].shape;
    request.input.strides = rare[row].strides;
    request.options.cpu = test_targets[digits];
    return try_and_count_paths(c, &request, NULL);
}

static void rare_paths(void **state) {
    (void)state;
    sweep("rare", COUNT_OF(rare) * TARGET_COUNT, COUNT_OF(rare) * TARGET_COUNT, rare_case);
}

static void every_path_was_taken_on_every_target(void **state) {
    (void)state;
    if (getenv("REDJIT_CASE"))
        skip();
    assert_true(paths_report(stdout));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_statistic_of_every_type_in_every_form),
        cmocka_unit_test(every_statistic_in_every_result_type),
        cmocka_unit_test(sets_of_statistics),
        cmocka_unit_test(any_rank_axes_and_strides),
        cmocka_unit_test(slices_of_no_element_or_one),
        cmocka_unit_test(many_blocks_and_chunks),
        cmocka_unit_test(views_beyond_the_cache),
        cmocka_unit_test(products_that_first_try_no_exponent),
        cmocka_unit_test(variances_and_norms_that_are_integers),
        cmocka_unit_test(variances_of_long_blocks),
        cmocka_unit_test(panels_that_the_search_passes_over),
        cmocka_unit_test(narrow_integers_in_joined_lanes),
        cmocka_unit_test(results_in_another_order),
        cmocka_unit_test(rare_paths),
        cmocka_unit_test(every_path_was_taken_on_every_target),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
