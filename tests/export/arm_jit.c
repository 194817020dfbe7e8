/* The JIT on an AArch64 host: it compiles, links and runs kernels, which meet the reference. */
#include "tests/export/requests.h"
#include "tests/support/draw.h"
#include "tests/support/layout.h"
#include "tests/support/sides.h"
#include "tests/support/unit.h"
#include "tests/support/ways.h"

#include <string.h>

static bool try_natively(sweep_case *c, test_request request) {
    request.options.cpu = NULL;
    return sweep_try(c, &request, NULL);
}

static bool exact_case(sweep_case *c) {
    return try_natively(c, draw_any_request(&c->rng));
}

static bool flexible_case(sweep_case *c) {
    return try_natively(c, draw_flexible_request(&c->rng));
}

static bool policy_case(sweep_case *c) {
    test_request request = request_of(draw_dtype(&c->rng));
    layout_large(&c->rng, &request, (kernel_form)(c->index % REDUCING_FORMS), 200000);
    draw_stats(&c->rng, &request, 2);
    if (random_one_in(&c->rng, 2))
        draw_masks(&c->rng, &request);
    return try_by_policy(c, &request);
}

static void the_host_is_an_arm_cpu(void **state) {
    (void)state;
    const rj_op op = RJ_OP(.stats = RJ_STATS(RJ_SUM));
    char *header;
    assert_int_equal(
        rj_dump(&op, &RJ_TENSOR(.dtype = RJ_F32), 1, NULL, RJ_STAGE_HEADER, &header, NULL), RJ_OK);
    assert_non_null(strstr(header, "(AArch64 ELF)"));
    rj_free(header);
}

static void exact_and_flexible_kernels(void **state) {
    (void)state;
    sweep("arm-jit", 200, 2000, exact_case);
    sweep("arm-jit-flexible", 20, 200, flexible_case);
}

static void the_policy_on_threads(void **state) {
    (void)state;
    sweep("arm-jit-policy", 10, 100, policy_case);
    assert_true(ways_run.on_threads > 0 && ways_run.by_twins > 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_host_is_an_arm_cpu),
        cmocka_unit_test(exact_and_flexible_kernels),
        cmocka_unit_test(the_policy_on_threads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
