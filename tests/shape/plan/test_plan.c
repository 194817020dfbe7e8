/* Requests that mean the same work get the same plan, and others do not. */
#include "shape/plan/exact.h"
#include "tests/shape/expect.h"

static rj_plan plan_of(rj_op op, rj_tensor input) {
    rj_plan plan;
    static unsigned char litter;
    memset(&plan, ++litter, sizeof plan); /* shows up any byte that the plan leaves unwritten */
    expect_ok(rj_plan_make(&op, &input, 1, NULL, &plan));
    return plan;
}

static bool same(rj_plan a, rj_plan b) {
    const bool equal = rj_plan_size(&a) == rj_plan_size(&b) && !memcmp(&a, &b, rj_plan_size(&a));
    assert_int_equal(rj_plan_hash(&a, 0) == rj_plan_hash(&b, 0), equal);
    return equal;
}

static bool same_on(rj_tensor input, rj_op a, rj_op b) {
    return same(plan_of(a, input), plan_of(b, input));
}

static void loops_are_merged_and_sorted(void **state) {
    (void)state;
    const rj_plan plan =
        plan_of(RJ_OP(OF(RJ_SUM), .axes = RJ_AXES(0, 2, 3)), INPUT(RJ_F32, 32, 64, 56, 56));
    const rj_loop loops[] = {{.extent = 3136, .in = 1},
                             {.extent = 64, .in = 3136, .out = 1},
                             {.extent = 32, .in = 200704}};
    assert_int_equal(plan.outputs, 64);
    assert_int_equal(plan.count, 32 * 3136);
    assert_int_equal(plan.loop_count, 3);
    assert_memory_equal(plan.loops, loops, sizeof loops);
}

static void the_spelling_of_axes_leaves_no_trace(void **state) {
    (void)state;
    const rj_tensor x = INPUT(RJ_F32, 4, 5, 6);
    const rj_op op = RJ_OP(OF(RJ_ARGMAX), .axes = RJ_AXES(0, 2));
    assert_true(same_on(x, op, RJ_OP(OF(RJ_ARGMAX), .axes = RJ_AXES(2, 0))));
    assert_true(same_on(x, op, RJ_OP(OF(RJ_ARGMAX), .axes = RJ_AXES(-1, 0), .keepdims = RJ_YES)));
    assert_false(same_on(x, op, RJ_OP(OF(RJ_ARGMAX), .axes = RJ_AXES(0, 1))));
}

static void layout_matters_only_to_an_index(void **state) {
    (void)state;
    const rj_tensor flat = INPUT(RJ_F32, 24);
    const rj_tensor views[] = {
        RJ_TENSOR(.dtype = RJ_F32, .shape = RJ_DIMS(4, 6), .strides = RJ_DIMS(1, 4)),
        RJ_TENSOR(.dtype = RJ_F32, .shape = RJ_DIMS(2, 1, 3, 4),
                  .strides = RJ_DIMS(3, INT64_MIN, 1, 6)),
    };
    const rj_op max = RJ_OP(OF(RJ_MAX));
    const rj_op argmax = RJ_OP(OF(RJ_ARGMAX));
    for (size_t i = 0; i < sizeof views / sizeof views[0]; i++) {
        assert_true(same(plan_of(max, flat), plan_of(max, views[i])));
        assert_false(same(plan_of(argmax, flat), plan_of(argmax, views[i])));
    }
    assert_true(same(plan_of(argmax, flat), plan_of(argmax, INPUT(RJ_F32, 2, 3, 1, 4))));
}

static void attributes_without_effect_leave_no_trace(void **state) {
    (void)state;
    const rj_tensor x = INPUT(RJ_I32, 9);
    const rj_op var = RJ_OP(OF(RJ_VAR));
    assert_true(same_on(x, var, RJ_OP(OF(RJ_VAR), .correction = RJ_REAL(-0.0))));
    assert_true(same_on(x, var, RJ_OP(OF(RJ_VAR), .skip_nan = true, .last_index = true)));
    assert_true(same_on(x, var, RJ_OP(OF(RJ_VAR), .out_dtype = RJ_F64)));
    assert_true(same_on(x, RJ_OP(OF(RJ_SUM)), RJ_OP(OF(RJ_SUM), .correction = RJ_REAL(1))));
}

static void attributes_with_effect_change_the_plan(void **state) {
    (void)state;
    const rj_tensor x = INPUT(RJ_F32, 9);
    const rj_op op = RJ_OP(OF(RJ_VAR, RJ_ARGMIN));
    assert_false(same_on(x, op, RJ_OP(OF(RJ_ARGMIN, RJ_VAR))));
    assert_false(same_on(x, op, RJ_OP(OF(RJ_VAR, RJ_ARGMIN), .correction = RJ_REAL(0.5))));
    assert_false(same_on(x, op, RJ_OP(OF(RJ_VAR, RJ_ARGMIN), .out_dtype = RJ_F64)));
    assert_false(same_on(x, op, RJ_OP(OF(RJ_VAR, RJ_ARGMIN), .skip_nan = true)));
    assert_false(same_on(x, op, RJ_OP(OF(RJ_VAR, RJ_ARGMIN), .last_index = true)));
    assert_false(same(plan_of(op, x), plan_of(op, INPUT(RJ_F64, 9))));
}

static void kinds_share_their_plans(void **state) {
    (void)state;
    const rj_op tile = RJ_OP(.kind = RJ_TILE, .multiples = RJ_DIMS(4));
    const rj_op broadcast = RJ_OP(.kind = RJ_BROADCAST, .shape = RJ_DIMS(4, 3));
    assert_true(same(plan_of(tile, INPUT(RJ_F32, 3)), plan_of(broadcast, INPUT(RJ_I32, 3))));

    const rj_plan sum = plan_of(RJ_OP(OF(RJ_SUM), .axes = RJ_AXES(0)), INPUT(RJ_F32, 4, 3));
    const rj_op untile = RJ_OP(.kind = RJ_TILE_GRADIENT, .multiples = RJ_DIMS(4));
    const rj_op unbroadcast = RJ_OP(.kind = RJ_BROADCAST_GRADIENT, .shape = RJ_DIMS(3));
    assert_true(same(sum, plan_of(untile, INPUT(RJ_F32, 12))));
    assert_true(same(sum, plan_of(unbroadcast, INPUT(RJ_F32, 4, 3))));
}

static void empty_slices_leave_only_the_output_loops(void **state) {
    (void)state;
    const rj_op op = RJ_OP(OF(RJ_SUM), .axes = RJ_AXES(0, 2));
    const rj_plan plan = plan_of(op, INPUT(RJ_F32, 0, 3, 5));
    const rj_loop loop = {.extent = 3, .out = 1};
    assert_int_equal(plan.count, 0);
    assert_int_equal(plan.loop_count, 1);
    assert_memory_equal(plan.loops, &loop, sizeof loop);
    assert_int_equal(plan_of(op, INPUT(RJ_F32, 5, 0, 3)).loop_count, 0);
}

static void the_deepest_nest_fits(void **state) {
    (void)state;
    rj_op op = RJ_OP(OF(RJ_SUM), .axes = RJ_EMPTY);
    rj_tensor x = RJ_TENSOR(.dtype = RJ_U8, .shape = RJ_EMPTY);
    for (int axis = 0; axis < RJ_MAX_RANK; axis++) {
        x.shape.at[x.shape.count++] = axis < RJ_MAX_LOOPS ? 2 : 1;
        if (axis % 2)
            op.axes.at[op.axes.count++] = axis;
    }
    assert_int_equal(plan_of(op, x).loop_count, RJ_MAX_LOOPS);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(loops_are_merged_and_sorted),
        cmocka_unit_test(the_spelling_of_axes_leaves_no_trace),
        cmocka_unit_test(layout_matters_only_to_an_index),
        cmocka_unit_test(attributes_without_effect_leave_no_trace),
        cmocka_unit_test(attributes_with_effect_change_the_plan),
        cmocka_unit_test(kinds_share_their_plans),
        cmocka_unit_test(empty_slices_leave_only_the_output_loops),
        cmocka_unit_test(the_deepest_nest_fits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
