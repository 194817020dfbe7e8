/* An accumulation follows the dialects' rules of its edition for its whole life. */
#include "shape/base/list.h"
#include "shape/plan/accumulation.h"
#include "tests/shape/expect.h"

#include <stdio.h>

static rj_accumulation accumulation_of(rj_edition edition, const char *text, rj_dtype dtype) {
    rj_op op = RJ_OP();
    rj_accumulation accumulation;
    expect_ok(rj_op_parse(text, &op));
    expect_ok(
        rj_accumulation_make_under(edition, &op, &INPUT(dtype, RJ_UNKNOWN, 3), 1, &accumulation));
    rj_advance advance;
    rj_plan plan;
    expect_ok(
        rj_accumulation_take_batch(&accumulation, &INPUT(dtype, 2, 3), 1, NULL, &advance, &plan));
    assert_int_equal(plan.outputs, accumulation.outputs);
    accumulation.seen = advance.next;
    return accumulation;
}

static void expect_result(const rj_accumulation *accumulation, const char *expected) {
    rj_inference result = RJ_INFERENCE();
    rj_plan plan;
    char got[256];
    expect_ok(rj_accumulation_infer(accumulation, &result));
    expect_ok(rj_accumulation_plan_read(accumulation, &plan));
    assert_int_equal(plan.recipe.out_dtypes[0], result.dtypes[0]);
    (void)snprintf(got, sizeof got, "%s%s", rj_dtype_name(result.dtypes[0]),
                   rj_list_show(&result.shape).text);
    assert_string_equal(got, expected);
}

static void corrected_rules_stay_apart(void **state) {
    (void)state;
    static const struct {
        const char *op;
        rj_dtype dtype;
        const char *then;
        const char *now;
    } changes[] = {
        {"argmax(dialect=tensorflow)", RJ_F32, "i64()", "i64(3)"},
        {"l1(dialect=nd4j)", RJ_I8, "i8()", "f32()"},
        {"sum_square(dialect=nd4j)", RJ_I32, "i32()", "f32()"},
        {"abs_max(dialect=nd4j)", RJ_I8, "u8()", "f32()"},
        {"any(dialect=torch)", RJ_U8, "bool()", "u8()"},
        {"all(dialect=torch)", RJ_U8, "bool()", "u8()"},
    };
    for (size_t i = 0; i < sizeof changes / sizeof changes[0]; i++) {
        const rj_accumulation old =
            accumulation_of(RJ_EDITION_1_0, changes[i].op, changes[i].dtype);
        const rj_accumulation latest =
            accumulation_of(RJ_EDITION_LATEST, changes[i].op, changes[i].dtype);
        rj_advance advance;
        expect_result(&old, changes[i].then);
        expect_result(&latest, changes[i].now);
        expect_ok(rj_accumulation_take_accumulation(&old, &old, &advance));
        expect_refusal(rj_accumulation_take_accumulation(&latest, &old, &advance),
                       RJ_ERROR_ARGUMENT, "dialect as redjit 1.0 had it, and this one as 1.1");
        expect_refusal(rj_accumulation_take_accumulation(&old, &latest, &advance),
                       RJ_ERROR_ARGUMENT, "dialect as redjit 1.1 had it, and this one as 1.0");
    }
}

static void editions_merge_where_the_work_is_the_same(void **state) {
    (void)state;
    static const char *const pairs[][2] = {
        {"sum(dialect=nd4j)", "sum(dialect=nd4j)"},
        {"l1(dialect=nd4j)", "l1(dialect=nd4j, out_dtype=i8)"},
        {"argmax(dialect=tensorflow)", "argmax(dialect=tensorflow, axes=[0,1])"},
    };
    for (size_t i = 0; i < sizeof pairs / sizeof pairs[0]; i++) {
        const rj_accumulation old = accumulation_of(RJ_EDITION_1_0, pairs[i][0], RJ_I8);
        const rj_accumulation latest = accumulation_of(RJ_EDITION_LATEST, pairs[i][1], RJ_I8);
        rj_advance advance;
        expect_ok(rj_accumulation_take_accumulation(&old, &latest, &advance));
        expect_ok(rj_accumulation_take_accumulation(&latest, &old, &advance));
        assert_int_equal(advance.next.count, 12);
    }
}

static void unknown_editions_are_refused(void **state) {
    (void)state;
    const unsigned unknown[] = {0, RJ_EDITION_LATEST + 1};
    for (int i = 0; i < 2; i++) {
        rj_accumulation accumulation;
        expect_refusal(rj_accumulation_make_under((rj_edition)unknown[i], &RJ_OP(OF(RJ_SUM)),
                                                  &INPUT(RJ_F32, 2), 1, &accumulation),
                       RJ_ERROR_ARGUMENT, "edition");
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(corrected_rules_stay_apart),
        cmocka_unit_test(editions_merge_where_the_work_is_the_same),
        cmocka_unit_test(unknown_editions_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
