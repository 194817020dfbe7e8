/* Structs of older sizes, on their way into the library and out of it. */
#include "shape/base/sized.h"
#include "tests/shape/expect.h"

enum { OP_SIZE_1_0 = 2560 };

static void expect_sizes(const rj_sizes *sizes, size_t first, size_t today) {
    int last = 0;
    for (; last + 1 < RJ_MAX_RELEASED_SIZES && sizes->released[last + 1].size; last++) {
        assert_true(sizes->released[last + 1].size > sizes->released[last].size);
        assert_non_null(sizes->released[last + 1].added);
    }
    assert_int_equal(sizes->released[0].size, first);
    assert_int_equal(sizes->released[last].size, today);
}

static void each_list_runs_from_version_1_to_today(void **state) {
    (void)state;
    expect_sizes(&rj_op_sizes, OP_SIZE_1_0, sizeof(rj_op));
    expect_sizes(&rj_tensor_sizes, 1072, sizeof(rj_tensor));
    expect_sizes(&rj_inference_sizes, 672, sizeof(rj_inference));
    expect_sizes(&rj_options_sizes, 544, sizeof(rj_options));
    expect_sizes(&rj_run_options_sizes, 48, sizeof(rj_run_options));
    expect_sizes(&rj_context_options_sizes, 24, sizeof(rj_context_options));
    expect_sizes(&rj_cache_info_sizes, 64, sizeof(rj_cache_info));
}

static rj_status stays_in_place(const rj_op *op, bool *in_place) {
    const rj_op *given = op;
    RJ_TAKE_IN(op);
    *in_place = op == given;
    return RJ_OK;
}

static void only_an_older_struct_is_copied(void **state) {
    (void)state;
    bool in_place = false;
    expect_ok(stays_in_place(&RJ_OP(), &in_place));
    assert_true(in_place);
    expect_ok(stays_in_place(&(rj_op){.size = OP_SIZE_1_0}, &in_place));
    assert_false(in_place);
}

/* rj_tensor has not grown yet, so a small struct stands in for it. */
static void an_array_steps_by_its_first_size(void **state) {
    (void)state;
    const rj_sizes sizes = {.released = {{.size = 16}, {.size = 24, .added = "third"}}};
    size_t room[6];
    memset(room, 0xff, sizeof room);
    assert_ptr_equal(rj_sized_in(&sizes, "pair", (size_t[]){16, 7, 16, 8}, 2, room), room);
    assert_memory_equal(room, ((size_t[]){24, 7, 0, 24, 8, 0}), sizeof room);

    assert_null(rj_sized_in(&sizes, "pair", (size_t[]){16, 7, 24, 8, 9}, 2, room));
    assert_non_null(strstr(rj_last_error(), "pair[1] has size 24, but the first has 16"));
}

static void sizes_that_were_never_released_are_refused(void **state) {
    (void)state;
    rj_op op = RJ_OP(OF(RJ_SUM));
    rj_inference result = RJ_INFERENCE();
    const rj_tensor inputs[] = {INPUT(RJ_F32, 4), {.dtype = RJ_I64}};
    expect_refusal(rj_infer(&op, inputs, 2, &result), RJ_ERROR_ARGUMENT, "inputs[1] has size 0");
    expect_refusal(rj_infer(&op, inputs, SIZE_MAX, &result), RJ_ERROR_ARGUMENT, "input_count is");
    op.size = OP_SIZE_1_0 + 4;
    expect_refusal(rj_infer(&op, inputs, 1, &result), RJ_ERROR_ARGUMENT, "op has size 2564");
    expect_refusal(rj_op_parse("sum", &op), RJ_ERROR_ARGUMENT, "op has size 2564");
    expect_refusal(rj_op_set_label(&op, "x"), RJ_ERROR_ARGUMENT, "op has size 2564");
}

static void bytes_beyond_an_older_op_are_neither_read_nor_written(void **state) {
    (void)state;
    rj_op old = {.size = OP_SIZE_1_0, .index_dtype = RJ_I8, .reserved = 7};
    expect_ok(rj_op_parse("argmax", &old));
    assert_true(old.size == OP_SIZE_1_0 && old.index_dtype == RJ_I8 && old.reserved == 7);

    const rj_op same = RJ_OP(OF(RJ_ARGMAX));
    assert_true(rj_op_equal(&old, &same));
    assert_int_equal(rj_op_hash(&old), rj_op_hash(&same));
    rj_inference result = RJ_INFERENCE();
    expect_ok(rj_infer(&old, &INPUT(RJ_F32, 4), 1, &result));
    assert_int_equal(result.dtypes[0], RJ_I64);
}

static void an_older_op_cannot_take_a_later_attribute(void **state) {
    (void)state;
    rj_context *context;
    rj_accumulator *accumulator;
    expect_ok(rj_context_create(NULL, &context));
    expect_ok(rj_accumulator_create(context, &RJ_OP(OF(RJ_ARGMAX), .index_dtype = RJ_I32),
                                    &INPUT(RJ_F32, 4), 1, NULL, &accumulator));
    rj_op old = {.size = OP_SIZE_1_0, OF(RJ_SUM)};
    expect_refusal(rj_accumulator_op(accumulator, &old), RJ_ERROR_ARGUMENT, "lack index_dtype");
    assert_int_equal(old.stats.at[0], RJ_SUM);
    rj_accumulator_destroy(accumulator);
    rj_context_destroy(context);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_list_runs_from_version_1_to_today),
        cmocka_unit_test(only_an_older_struct_is_copied),
        cmocka_unit_test(an_array_steps_by_its_first_size),
        cmocka_unit_test(sizes_that_were_never_released_are_refused),
        cmocka_unit_test(bytes_beyond_an_older_op_are_neither_read_nor_written),
        cmocka_unit_test(an_older_op_cannot_take_a_later_attribute),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
