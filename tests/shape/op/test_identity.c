#include "shape/op/attribute.h"
#include "tests/shape/expect.h"
#include "tests/support/random.h"

static void expect_same(const rj_op *a, const rj_op *b) {
    assert_true(rj_op_equal(a, b));
    assert_int_equal(rj_op_hash(a), rj_op_hash(b));
}

static void the_table_leaves_out_only_padding(void **state) {
    (void)state;
    rj_op op = RJ_OP(OF(RJ_SUM));
    size_t end = offsetof(rj_op, stats) + sizeof op.stats;
    for (int found = 0; found < RJ_ATTRIBUTE_END; found++) {
        const rj_attribute_row *next = NULL;
        for (const rj_attribute_row *f = rj_attribute_rows;
             f < rj_attribute_rows + RJ_ATTRIBUTE_END; f++)
            if (f->offset >= end && (!next || f->offset < next->offset))
                next = f;
        assert_non_null(next);
        if (end == offsetof(rj_op, reserved))
            end += sizeof op.reserved;
        const size_t alignment = next->size < 8 ? next->size : 8;
        assert_int_equal(next->offset, (end + alignment - 1) / alignment * alignment);
        end = next->offset + next->size;
        if (end == offsetof(rj_op, spare))
            end += sizeof op.spare;
    }
    assert_int_equal(end, sizeof op);
}

static void every_attribute_tells_ops_apart(void **state) {
    (void)state;
    static const char *const texts[] = {"sum",
                                        "var_mean",
                                        "mean,var",
                                        "tile",
                                        "tile_gradient",
                                        "sum(dialect=torch)",
                                        "sum(dialect=onnx)",
                                        "sum(axes=[])",
                                        "sum(axes=[0])",
                                        "sum(axes=[1])",
                                        "sum(axes=[0,0])",
                                        "sum(keepdims=true)",
                                        "sum(keepdims=false)",
                                        "sum(correction=0)",
                                        "sum(correction=1)",
                                        "sum(out_dtype=f32)",
                                        "sum(out_dtype=f64)",
                                        "sum(out_dtype=i32)",
                                        "sum(index_dtype=i32)",
                                        "sum(index_dtype=i64)",
                                        "nansum",
                                        "sum(last_index=true)",
                                        "sum(in_quantization=(scale=1,zero_point=0))",
                                        "sum(in_quantization=(scale=2,zero_point=0))",
                                        "sum(in_quantization=(scale=1,zero_point=1))",
                                        "sum(out_quantization=(scale=1,zero_point=0))",
                                        "tile(multiples=[1,2])",
                                        "tile(multiples=[2,1])",
                                        "tile(shape=[1,2])",
                                        "tile(shape=[2,1])",
                                        "sum(noop_with_empty_axes=true)",
                                        "sum(reduce_to_end=true)",
                                        "sum(coeff=1)",
                                        "sum(coeff=2)",
                                        "sum(context_axes=[0])",
                                        "sum(initial=0)",
                                        "sum(initial=1)",
                                        "sum(initial=-1)",
                                        "sum(initial=18446744073709551615)",
                                        "sum(initial=0.5)",
                                        "sum(initial=nan)",
                                        "sum(time_type=\"timedelta64[s]\")",
                                        "sum(time_type=\"timedelta64[ms]\")"};
    static rj_op ops[COUNT_OF(texts)];
    for (int i = 0; i < COUNT_OF(texts); i++) {
        ops[i].size = sizeof ops[i];
        expect_ok(rj_op_parse(texts[i], &ops[i]));
        for (int j = 0; j < i; j++)
            if (rj_op_equal(&ops[i], &ops[j]) || rj_op_hash(&ops[i]) == rj_op_hash(&ops[j]))
                fail_msg("%s is taken for %s", texts[i], texts[j]);
    }
}

static void order_of_axes_label_and_unused_bytes_do_not_count(void **state) {
    (void)state;
    const rj_op a = RJ_OP(OF(RJ_VAR), .axes = RJ_AXES(0, 1), .context_axes = RJ_AXES(2, 3),
                          .correction = RJ_REAL(0.0));
    rj_op b = RJ_OP(OF(RJ_VAR), .axes = RJ_AXES(1, 0), .context_axes = RJ_AXES(3, 2),
                    .correction = RJ_REAL(-0.0), .label = "b");
    b.axes.at[2] = 9;
    b.stats.at[1] = RJ_MAX;
    expect_same(&a, &b);
}

static void a_copy_applies_to_another_operand(void **state) {
    (void)state;
    rj_op op = RJ_OP(OF(RJ_VAR, RJ_MEAN), .axes = RJ_AXES(-1));
    rj_inference result = RJ_INFERENCE();
    expect_ok(rj_infer(&op, &INPUT(RJ_F32, 4, 3), 1, &result));
    const rj_op copy = op;
    expect_same(&op, &copy);
    op.axes.at[0] = 0;
    expect_ok(rj_infer(&copy, &INPUT(RJ_F64, 5, 6, 7), 1, &result));
    assert_false(rj_op_equal(&op, &copy));
    assert_int_equal(result.shape.at[1], 6);
}

static void broken_ops_are_safe_to_compare(void **state) {
    (void)state;
    const rj_op op = RJ_OP(.stats = {.count = 999}, .axes = {.set = true, .count = 999},
                           .shape = {.set = true, .count = -1});
    expect_same(&op, &op);
    assert_false(rj_op_equal(NULL, NULL));
    assert_false(rj_op_equal(&op, &(rj_op){.size = 8}));
    assert_int_equal(rj_op_hash(NULL), 0);
    assert_false(rj_op_equal(&RJ_OP(OF(RJ_SUM)), &RJ_OP(OF(RJ_SUM), .reserved = 1)));
    assert_int_equal(rj_op_hash(&RJ_OP(OF(RJ_SUM), .reserved = 1)), 0);
}

static void a_label_fits_or_is_refused(void **state) {
    (void)state;
    rj_op op = RJ_OP(OF(RJ_SUM), .label = "old");
    char label[RJ_LABEL_SIZE + 1] = "";
    memset(label, 'x', RJ_LABEL_SIZE);
    expect_refusal(rj_op_set_label(&op, label), RJ_ERROR_LIMIT, "longer than 255");
    expect_refusal(rj_op_set_label(&op, NULL), RJ_ERROR_ARGUMENT, "label is NULL");
    assert_string_equal(op.label, "old");
    expect_ok(rj_op_set_label(&op, label + 1));
    assert_string_equal(op.label, label + 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_table_leaves_out_only_padding),
        cmocka_unit_test(every_attribute_tells_ops_apart),
        cmocka_unit_test(order_of_axes_label_and_unused_bytes_do_not_count),
        cmocka_unit_test(a_copy_applies_to_another_operand),
        cmocka_unit_test(broken_ops_are_safe_to_compare),
        cmocka_unit_test(a_label_fits_or_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
