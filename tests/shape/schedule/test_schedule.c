/* Schedules of requests at the limits. */
#include "shape/plan/exact.h"
#include "shape/schedule/schedule.h"
#include "tests/shape/expect.h"

static rj_copy_panel panel_with_planes_apart(int64_t stride) {
    const rj_op op = RJ_OP(.kind = RJ_TILE, .multiples = RJ_DIMS(1, 4096, 1, 1));
    const rj_tensor x = RJ_TENSOR(.dtype = RJ_U8, .shape = RJ_DIMS(2, 1, 2, 3),
                                  .strides = RJ_DIMS(stride, 0, 1, 2));
    rj_plan plan;
    rj_schedule schedule;
    expect_ok(rj_plan_make(&op, &x, 1, NULL, &plan));
    rj_schedule_make(&plan, &rj_tuning_avx2, &schedule);
    return schedule.copy.nest.panel;
}

static void the_longest_stride_is_as_any_long_one(void **state) {
    (void)state;
    const rj_copy_panel usual = panel_with_planes_apart(1000001);
    const rj_copy_panel longest = panel_with_planes_apart(INT64_MAX - 6);
    assert_true(usual.is_staged && longest.is_staged);
    assert_memory_equal(usual.extents, longest.extents, sizeof usual.extents);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_longest_stride_is_as_any_long_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
