/* What lets a program outlive a release, or describe arrays that it learns of at run time. */
#include "redjit.h"
#include "tests/shape/expect.h"

static rj_status infer_sum(rj_list shape, rj_inference *result) {
    return rj_infer(&RJ_OP(OF(RJ_SUM), .axes = RJ_EMPTY),
                    &RJ_TENSOR(.dtype = RJ_F32, .shape = shape), 1, result);
}

static void lists_of_every_length(void **state) {
    (void)state;
    int64_t extents[RJ_MAX_RANK];
    for (int i = 0; i < RJ_MAX_RANK; i++)
        extents[i] = 1 + (i % 3 == 0);
    rj_inference result = RJ_INFERENCE();
    for (size_t rank = 0; rank <= RJ_MAX_RANK; rank++) {
        expect_ok(infer_sum(rj_list_of(extents, rank), &result));
        assert_int_equal(result.shape.count, rank);
        assert_memory_equal(result.shape.at, extents, rank * sizeof *extents);
    }
    assert_true(rj_list_of(NULL, 0).set);
}

static void a_bad_list_is_refused_where_it_is_used(void **state) {
    (void)state;
    const int64_t extents[RJ_MAX_RANK + 1] = {0};
    rj_inference result = RJ_INFERENCE();
    expect_refusal(infer_sum(rj_list_of(extents, RJ_MAX_RANK + 1), &result), RJ_ERROR_LIMIT,
                   "shape has a count of 65");
    expect_refusal(infer_sum(rj_list_of(extents, (size_t)1 << 32), &result), RJ_ERROR_LIMIT,
                   "shape has a count of");
    expect_refusal(infer_sum(rj_list_of(NULL, 2), &result), RJ_ERROR_ARGUMENT, "shape has a count");
}

static void a_later_header_is_named_as_the_cause(void **state) {
    (void)state;
    rj_inference result = RJ_INFERENCE();
    result.size += 8;
    expect_refusal(infer_sum(rj_list_of(NULL, 0), &result), RJ_ERROR_ARGUMENT,
                   "a library no older than the headers");
}

static void cpu_names_ignore_case_and_outer_spaces(void **state) {
    (void)state;
    const char *const pairs[][2] = {{"haswell", " Haswell\r\n"}, {"native", "\tNATIVE "}};
    for (int p = 0; p < 2; p++) {
        char *plans[2];
        for (int i = 0; i < 2; i++)
            expect_ok(rj_dump(&RJ_OP(OF(RJ_SUM)), &INPUT(RJ_F32, 99), 1,
                              &RJ_OPTIONS(.cpu = pairs[p][i]), RJ_STAGE_PLAN, &plans[i], NULL));
        assert_string_equal(plans[0], plans[1]);
        rj_free(plans[0]);
        rj_free(plans[1]);
    }
}

static void an_accumulator_copies_its_request_out(void **state) {
    (void)state;
    const rj_op op = RJ_OP(OF(RJ_VAR), .axes = RJ_AXES(0));
    rj_context *context;
    rj_accumulator *a;
    expect_ok(rj_context_create(NULL, &context));
    expect_ok(rj_accumulator_create(context, &op, &INPUT(RJ_I16, 9, 3), 1, NULL, &a));

    rj_op copy = RJ_OP();
    rj_tensor input = RJ_TENSOR();
    expect_ok(rj_accumulator_op(a, &copy));
    expect_ok(rj_accumulator_input(a, 0, &input));
    assert_true(rj_op_equal(&op, &copy));
    assert_true(input.dtype == RJ_I16 && input.shape.count == 2 && input.shape.at[1] == 3);

    expect_refusal(rj_accumulator_op(NULL, &copy), RJ_ERROR_ARGUMENT, "accumulator is NULL");
    expect_refusal(rj_accumulator_op(a, &(rj_op){0}), RJ_ERROR_ARGUMENT, "op has size 0");
    expect_refusal(rj_accumulator_input(a, 0, NULL), RJ_ERROR_ARGUMENT, "input is NULL");
    expect_refusal(rj_accumulator_input(a, 0, &(rj_tensor){0}), RJ_ERROR_ARGUMENT, "has size 0");
    expect_refusal(rj_accumulator_input(a, 1, &input), RJ_ERROR_ARGUMENT, "index is 1");
    rj_accumulator_destroy(a);
    rj_context_destroy(context);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lists_of_every_length),
        cmocka_unit_test(a_bad_list_is_refused_where_it_is_used),
        cmocka_unit_test(a_later_header_is_named_as_the_cause),
        cmocka_unit_test(cpu_names_ignore_case_and_outer_spaces),
        cmocka_unit_test(an_accumulator_copies_its_request_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
