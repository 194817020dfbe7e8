/* Exported AArch64 kernels, run under qemu and judged here. */
#include "shape/plan/exact.h"
#include "shape/schedule/schedule.h"
#include "shape/target/target.h"
#include "tests/export/emulator.h"
#include "tests/export/requests.h"
#include "tests/support/check.h"
#include "tests/support/draw.h"
#include "tests/support/layout.h"
#include "tests/support/sweep.h"
#include "tests/support/unit.h"

#include <string.h>

#define CPU "neoverse-n1"
#define LINKER "aarch64-linux-gnu-ld"
#define COMPILER "aarch64-linux-gnu-gcc"

static bool agrees_with_reference(sweep_case *c, const library_path *library) {
    trial *t = &c->trial;
    const int kinds = data_kind_count(t->request.input.dtype);
    const bool is_large = view_count(&t->in_view) > 50000;
    const int rounds = is_large ? 1 : full_run() ? 6 : 2;
    int order[DATA_KINDS];
    random_order(&c->rng, kinds, order);
    for (int i = 0; i < rounds; i++) {
        const data_kind kind = is_copy(&t->request.op) ? DATA_ANY_BITS : (data_kind)order[i];
        trial_fill(t, kind, (uint32_t)random_bits(&c->rng));
        if (!emulator_run(t, library) || !check_outputs(t))
            return false;
    }
    return true;
}

static bool links(sweep_case *c, const test_request *request, library_path *library) {
    return sweep_open(c, request) && library_make(&c->trial, LINKER, library);
}

static bool try_on_arm(sweep_case *c, test_request *request) {
    library_path library = {""};
    request->options.cpu = CPU;
    const bool ok = links(c, request, &library) && agrees_with_reference(c, &library);
    remove(library.text);
    return ok;
}

static bool has_form(trial *t, kernel_form form) {
    const rj_target *target;
    rj_plan plan;
    rj_schedule schedule;
    assert_int_equal(rj_target_find(CPU, &target), RJ_OK);
    assert_int_equal(rj_plan_make(&t->request.op, &t->request.input, 1, NULL, &plan), RJ_OK);
    rj_schedule_make(&plan, target->tuning, &schedule);
    const char *name = rj_forms[schedule.form].name;
    return strcmp(name, form_names[form]) == 0 ||
           trial_fail(t, "the form is %s, not %s", name, form_names[form]);
}

/* The three counts have no common factor, so the first cases are an even sample of all triples. */
static bool table_case(sweep_case *c) {
    const kernel_form form = c->index % REDUCING_FORMS;
    test_request request = request_of(c->index % DTYPE_COUNT + 1);
    request.op.stats = (rj_stats)RJ_STATS(c->index % STAT_COUNT + 1);
    layout_small(&c->rng, &request, form);
    draw_attributes(&c->rng, &request);
    return try_on_arm(c, &request) && has_form(&c->trial, form);
}

static void every_statistic_of_every_type_in_every_form(void **state) {
    (void)state;
    const int pairs = STAT_COUNT * DTYPE_COUNT;
    sweep("arm-table", pairs, REDUCING_FORMS * pairs, table_case);
}

static bool any_case(sweep_case *c) {
    test_request request = draw_any_request(&c->rng);
    return try_on_arm(c, &request);
}

static void views_results_and_copies(void **state) {
    (void)state;
    sweep("arm-any", 120, 1500, any_case);
}

static bool flexible_case(sweep_case *c) {
    test_request request = draw_flexible_request(&c->rng);
    return try_on_arm(c, &request);
}

static void flexible_kernels(void **state) {
    (void)state;
    sweep("arm-flexible", 30, 600, flexible_case);
}

static bool loaded_case(sweep_case *c) {
    test_request request =
        c->index % 3 ? draw_any_request(&c->rng) : draw_flexible_request(&c->rng);
    request.options.cpu = CPU;
    library_path library = {""};
    const bool ok = sweep_open(c, &request) && library_make_linked(&c->trial, COMPILER, &library) &&
                    agrees_with_reference(c, &library);
    remove(library.text);
    return ok;
}

static void linked_as_the_jit_links_them(void **state) {
    (void)state;
    sweep("arm-loaded", 60, 1500, loaded_case);
}

/* Arm's fmaxnm and fminnm ignore a quiet NaN, but not a signalling one. */
static bool signalling_case(sweep_case *c) {
    static const uint64_t signalling[] = {[RJ_F16] = 0x7c01,
                                          [RJ_BF16] = 0x7f81,
                                          [RJ_F32] = 0x7f800001,
                                          [RJ_F64] = 0x7ff0000000000001};
    int64_t digits = c->index;
    const rj_dtype dtype = RJ_F16 + take_digit(&digits, 4);
    test_request request = request_of(dtype);
    request.options.cpu = CPU;
    request.op.skip_nan = take_digit(&digits, 2);
    layout_small(&c->rng, &request, c->index % REDUCING_FORMS);
    draw_stats(&c->rng, &request, STAT_COUNT);
    if (take_digit(&digits, 2)) { /* a NaN that reaches the clamp of a conversion */
        request.op.stats = (rj_stats)RJ_STATS(RJ_MIN, RJ_MAX, RJ_ABS_MAX, RJ_SUM);
        request.op.out_dtype = RJ_U16;
    }

    trial *t = &c->trial;
    library_path library = {""};
    bool ok = links(c, &request, &library);
    for (int64_t i = 0; ok && i < view_span(&t->in_view); i++)
        element_store(dtype, t->in_buffer.data, i, signalling[dtype]);
    ok = ok && emulator_run(t, &library) && check_outputs(t);
    remove(library.text);
    return ok;
}

static void signalling_nan_in_every_statistic(void **state) {
    (void)state;
    sweep("arm-signalling", 16, 16 * REDUCING_FORMS, signalling_case);
}

/* Each CPU's features lead LLVM down other paths, where it may abort or call a library. */
static bool cpu_case(sweep_case *c) {
    test_request request = draw_any_request(&c->rng);
    const rj_target *target;
    do
        target = &rj_targets[random_below(&c->rng, (int64_t)rj_target_count)];
    while (target->tuning->arch != RJ_ARCH_ARM);
    request.options.cpu = target->name;
    library_path library = {""};
    const bool ok = links(c, &request, &library);
    remove(library.text);
    return ok;
}

static void every_cpu_compiles_and_links(void **state) {
    (void)state;
    sweep("arm-cpus", 100, 2500, cpu_case);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_statistic_of_every_type_in_every_form),
        cmocka_unit_test(views_results_and_copies),
        cmocka_unit_test(flexible_kernels),
        cmocka_unit_test(linked_as_the_jit_links_them),
        cmocka_unit_test(signalling_nan_in_every_statistic),
        cmocka_unit_test(every_cpu_compiles_and_links),
    };
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    emulator_stop();
    return failures;
}
