#include "shape/op/attribute.h"
#include "shape/op/dialect.h"
#include "tests/shape/expect.h"
#include "tests/support/random.h"

#include <float.h>
#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* Users have saved text like this. It must read the same in every release. */
static const char version_1[] =
    "v1:var_mean(dialect=torch, axes=[2,-1], keepdims=false, correction=0.1, out_dtype=bf16, "
    "skip_nan=true, last_index=true, in_quantization=(scale=0.5, zero_point=-3), "
    "out_quantization=(scale=1e-07, zero_point=128), multiples=[], shape=[4,0], "
    "noop_with_empty_axes=true, reduce_to_end=true, coeff=-2.5, context_axes=[2147483647], "
    "label=\" A \\\"b\\\" \\\\ \\n\\r\\t\\x01\\xff é)\")";

static rj_op parse(const char *text) {
    rj_op op = RJ_OP(.kind = RJ_REDUCE);
    expect_ok(rj_op_parse(text, &op));
    return op;
}

static void expect_text(rj_op op, const char *expected) {
    char text[RJ_OP_TEXT_SIZE];
    expect_ok(rj_op_format(&op, text, sizeof text));
    assert_string_equal(text, expected);
}

static void expect_bad(const char *text, rj_status status, const char *words) {
    static const rj_op before = {.size = sizeof before, OF(RJ_L2), .label = "kept"};
    rj_op op;
    memcpy(&op, &before, sizeof op);
    expect_refusal(rj_op_parse(text, &op), status, words);
    assert_memory_equal(&op, &before, sizeof op);
}

static void version_1_reads_and_writes(void **state) {
    (void)state;
    const rj_op meant = RJ_OP(
        OF(RJ_VAR, RJ_MEAN), .dialect = RJ_TORCH, .axes = RJ_AXES(2, -1), .keepdims = RJ_NO,
        .correction = RJ_REAL(0.1), .out_dtype = RJ_BF16, .skip_nan = true, .last_index = true,
        .in_quantization = RJ_QUANTIZED(0.5, -3), .out_quantization = RJ_QUANTIZED(1e-7, 128),
        .multiples = RJ_EMPTY, .shape = RJ_DIMS(4, 0), .noop_with_empty_axes = true,
        .reduce_to_end = true, .coeff = -2.5, .context_axes = RJ_AXES(INT32_MAX),
        .label = " A \"b\" \\ \n\r\t\x01\xff é)");
    for (rj_attribute attribute = 0; attribute < RJ_ATTRIBUTE_END; attribute++)
        assert_true(rj_attribute_is_set(attribute, &meant) ||
                    rj_attribute_rows[attribute].offset >=
                        offsetof(rj_op, index_dtype)); /* added later */
    const rj_op read = parse(version_1);
    assert_true(rj_op_equal(&read, &meant));
    assert_string_equal(read.label, meant.label);
    expect_text(meant, version_1);
    const rj_op later = RJ_OP(OF(RJ_ARGMAX), .out_dtype = RJ_F64, .index_dtype = RJ_I32);
    expect_text(later, "v1:argmax(out_dtype=f64, index_dtype=i32)");
    expect_text(parse("argmax(index_dtype=int16)"), "v1:argmax(index_dtype=i16)");
    expect_text(RJ_OP(.kind = RJ_TILE), "v1:tile()");
    expect_text(RJ_OP(.kind = RJ_BROADCAST), "v1:broadcast()");
    expect_text(RJ_OP(.kind = RJ_TILE_GRADIENT), "v1:tile_gradient()");
    expect_text(RJ_OP(.kind = RJ_BROADCAST_GRADIENT), "v1:broadcast_gradient()");
}

static void text_as_people_type_and_save_it(void **state) {
    (void)state;
    expect_text(parse("\xef\xbb\xbf V1 : Min , MAX ( Label = \" A\" ,\r\n AXES = [ 1 , +0, ] , "
                      "Dialect=ONNX, KeepDims=True, coeff=1E2, skip_nan=False, )\r\n"),
                "v1:min_max(dialect=onnx, axes=[1,0], keepdims=true, coeff=100, label=\" A\")");
    expect_text(parse("\xef\xbb\xbfnanmean\r\n"), "v1:mean(skip_nan=true)");
    expect_text(parse("var,l2(axes=[])"), "v1:var,l2(axes=[])");
}

static void a_question_mark_is_an_unknown_extent(void **state) {
    (void)state;
    const rj_op meant = RJ_OP(.kind = RJ_BROADCAST, .shape = RJ_DIMS(RJ_UNKNOWN, 3, RJ_UNKNOWN));
    const rj_op read = parse("broadcast(shape=[ ? , 3,?])");
    assert_true(rj_op_equal(&read, &meant));
    expect_text(meant, "v1:broadcast(shape=[?,3,?])");
    expect_bad("broadcast(shape=[?3])", RJ_ERROR_ARGUMENT, "at byte 19");
    expect_bad("broadcast(shape=[-?])", RJ_ERROR_ARGUMENT, "in shape");
}

static void an_initial_value_keeps_its_kind_and_all_its_bits(void **state) {
    (void)state;
    static const struct {
        rj_number number;
        const char *text;
    } cases[] = {
        {RJ_SIGNED(0), "v1:max(initial=0)"},
        {RJ_SIGNED(INT64_MIN), "v1:max(initial=-9223372036854775808)"},
        {RJ_UNSIGNED(UINT64_MAX), "v1:max(initial=18446744073709551615)"},
        {RJ_FLOAT(3), "v1:max(initial=3.0)"},
        {RJ_FLOAT(-0.0), "v1:max(initial=-0.0)"},
        {RJ_FLOAT(0.1), "v1:max(initial=0.1)"},
        {RJ_FLOAT(1e300), "v1:max(initial=1e+300)"},
        {RJ_FLOAT(-INFINITY), "v1:max(initial=-inf)"},
        {RJ_FLOAT(NAN), "v1:max(initial=nan)"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        const rj_op op = RJ_OP(OF(RJ_MAX), .initial = cases[i].number);
        const rj_op read = parse(cases[i].text);
        expect_text(op, cases[i].text);
        assert_true(rj_op_equal(&op, &read));
    }
    expect_bad("max(initial=18446744073709551616)", RJ_ERROR_ARGUMENT, "64 bits");
    expect_bad("max(initial=1e999)", RJ_ERROR_ARGUMENT, "not '1e999'");
    expect_bad("max(initial=-)", RJ_ERROR_ARGUMENT, "in initial");
}

static void a_time_type_is_named_as_in_numpy(void **state) {
    (void)state;
    expect_text(parse("min(time_type=\"datetime64[ns]\")"), "v1:min(time_type=\"datetime64[ns]\")");
    expect_text(parse("min(time_type=\"timedelta64[10s]\")"),
                "v1:min(time_type=\"timedelta64[10s]\")");
    expect_bad("min(time_type=\"datetime64[fortnight]\")", RJ_ERROR_ARGUMENT, "must be like");
    expect_bad("min(time_type=\"date\")", RJ_ERROR_ARGUMENT, "time_type is 'date'");
}

static void text_cut_anywhere_is_refused(void **state) {
    (void)state;
    for (int length = 1; length < (int)strlen(version_1); length++) {
        char part[sizeof version_1 + 2];
        (void)snprintf(part, sizeof part, "%.*s", length, version_1);
        expect_bad(part, RJ_ERROR_ARGUMENT, "cut off");
        (void)snprintf(part, sizeof part, "%.*s\r\n", length, version_1);
        expect_bad(part, RJ_ERROR_ARGUMENT, "cut off");
    }
}

static void refusals_give_the_position_and_the_cause(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"v2:anything", "byte 2: version 2 is of a later release"},
        {"v1:sum(axes=[0", "byte 15: in axes, it is cut off"},
        {"v1:mode()", "byte 4: unknown op 'mode'"},
        {"sum(axis=[0])", "byte 5: unknown attribute 'axis'; the attributes are dialect, axes"},
        {"sum(coeff=0,coeff=1)", "byte 13: coeff is given twice"},
        {"sum(axes=[0 1])", "byte 13: in axes, expected ',' or ']', not '1'"},
        {"sum(axes=[1.5])", "whole number, not '1.5'"},
        {"sum(axes=[9223372036854775808])", "64-bit whole number"},
        {"sum(in_quantization=(scale=1,zero_point=2147483648))", "32-bit whole number"},
        {"var(correction=nan)", "finite number, not 'nan'"},
        {"sum(coeff=1e-999)", "not '1e-999'"},
        {"sum(keepdims=1)", "true or false, not '1'"},
        {"sum(dialect=nonesuch)", "'nonesuch'"},
        {"sum(label=\"\\x00\")", "byte 12: in label, a backslash must"},
        {"sum()\nsum()", "byte 7: more text follows"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++)
        expect_bad(cases[i][0], RJ_ERROR_ARGUMENT, cases[i][1]);

    char text[RJ_OP_TEXT_SIZE + 1];
    (void)snprintf(text, sizeof text, "sum(%*s)", RJ_OP_TEXT_SIZE - 5, "");
    expect_bad(text, RJ_ERROR_LIMIT, "byte 8192: it is too long");
    (void)snprintf(text, sizeof text, "sum(label=\"%*s\")", RJ_LABEL_SIZE, "");
    expect_bad(text, RJ_ERROR_LIMIT, "longer than 255");
    int used = sprintf(text, "sum(axes=[");
    for (int i = 0; i <= RJ_MAX_RANK; i++)
        used += sprintf(text + used, i < RJ_MAX_RANK ? "0," : "0])");
    expect_bad(text, RJ_ERROR_LIMIT, "more than 64");
}

static void what_text_cannot_hold_is_refused(void **state) {
    (void)state;
    const rj_op ops[] = {
        RJ_OP(.kind = RJ_REDUCE),
        RJ_OP(.kind = RJ_TILE, OF(RJ_SUM)),
        RJ_OP(OF(RJ_SUM), .dialect = (rj_dialect)99),
        RJ_OP(OF(RJ_SUM), .coeff = NAN),
        RJ_OP(OF(RJ_SUM), .correction = {.value = 1}),
        RJ_OP(OF(RJ_SUM), .axes = {.count = 1}),
        RJ_OP(OF(RJ_SUM), .index_dtype = (rj_dtype)99),
        RJ_OP(OF(RJ_SUM), .reserved = 1),
    };
    const char *const causes[] = {"0 stats",    "1 stats", "dialect is 99",     "coeff",
                                  "correction", "axes",    "index_dtype is 99", "reserved"};
    char text[sizeof "v1:sum()"] = "old";
    for (int i = 0; i < COUNT_OF(ops); i++)
        expect_refusal(rj_op_format(&ops[i], text, sizeof text), RJ_ERROR_ARGUMENT, causes[i]);
    expect_refusal(rj_op_format(&RJ_OP(OF(RJ_SUM)), text, sizeof text - 1), RJ_ERROR_LIMIT,
                   "needs 9");
    assert_string_equal(text, "old");
    expect_ok(rj_op_format(&RJ_OP(OF(RJ_SUM)), text, sizeof text));
}

static double draw_real(random_source *rng) {
    const uint64_t bits = random_bits(rng) >> (random_one_in(rng, 8) ? 12 : 0);
    double value;
    memcpy(&value, &bits, sizeof value);
    return isfinite(value) ? value : -DBL_MAX;
}

/* A `full` op has the longest text. */
static rj_list draw_list(random_source *rng, bool full) {
    rj_list list = {.set = full || random_one_in(rng, 2)};
    list.count = full ? RJ_MAX_RANK : list.set ? (int)random_below(rng, 5) : 0;
    for (int i = 0; i < list.count; i++)
        list.at[i] = full ? INT64_MIN : (int64_t)random_bits(rng) >> random_below(rng, 64);
    return list;
}

static rj_quantization draw_quantization(random_source *rng) {
    rj_quantization side = {.set = random_one_in(rng, 2)};
    if (side.set) {
        side.scale = draw_real(rng);
        side.zero_point = (int32_t)random_bits(rng);
    }
    return side;
}

static rj_op draw_op(random_source *rng) {
    const bool full = random_one_in(rng, 20);
    rj_op op = RJ_OP(.kind = random_one_in(rng, 2) ? RJ_REDUCE : (rj_kind)random_below(rng, 5));
    int order[STAT_COUNT];
    random_order(rng, STAT_COUNT, order);
    if (op.kind == RJ_REDUCE)
        op.stats.count = full ? STAT_COUNT : (int)random_between(rng, 1, 3);
    for (int i = 0; i < op.stats.count; i++)
        op.stats.at[i] = (rj_stat)(RJ_SUM + order[i]);
    rj_list *lists[] = {&op.axes, &op.multiples, &op.shape, &op.context_axes};
    bool *switches[] = {&op.skip_nan, &op.last_index, &op.noop_with_empty_axes, &op.reduce_to_end};
    for (int i = 0; i < 4; i++) {
        *lists[i] = draw_list(rng, full);
        *switches[i] = random_one_in(rng, 2);
    }
    op.dialect = (rj_dialect)random_below(rng, RJ_DIALECT_END);
    op.keepdims = (rj_flag)random_below(rng, RJ_NO + 1);
    op.out_dtype = (rj_dtype)random_below(rng, RJ_F64 + 1);
    if (random_one_in(rng, 2))
        op.correction = (rj_real)RJ_REAL(draw_real(rng));
    op.coeff = random_one_in(rng, 2) ? draw_real(rng) : 0;
    if (random_one_in(rng, 2))
        op.initial = random_one_in(rng, 2) ? (rj_number)RJ_FLOAT(draw_real(rng))
                                           : (rj_number)RJ_SIGNED(random_bits(rng));
    if (full)
        strcpy(op.time_type, "timedelta64[2147483647ms]");
    op.in_quantization = draw_quantization(rng);
    op.out_quantization = draw_quantization(rng);
    for (int64_t i = full ? RJ_LABEL_SIZE - 1 : random_below(rng, 40); i > 0; i--)
        op.label[i - 1] = (char)(full ? 1 : random_between(rng, 1, 255));
    return op;
}

static void random_ops_come_back_equal(void **state) {
    (void)state;
    random_source rng = {4};
    for (int trial = 0; trial < 5000; trial++) {
        const rj_op op = draw_op(&rng);
        char text[RJ_OP_TEXT_SIZE];
        expect_ok(rj_op_format(&op, text, sizeof text));
        assert_null(strpbrk(text, "\r\n"));
        const rj_op read = parse(text);
        assert_true(rj_op_equal(&op, &read));
        assert_int_equal(rj_op_hash(&op), rj_op_hash(&read));
        assert_string_equal(op.label, read.label);
        assert_true(op.coeff == read.coeff && op.correction.value == read.correction.value);
        expect_text(read, text);
    }
}

/* Turkish has a decimal comma, and an I whose lower case is not i. */
static void the_locale_does_not_matter(void **state) {
    (void)state;
    char folder[] = "/tmp/redjit_locale_XXXXXX";
    assert_non_null(mkdtemp(folder));
    assert_int_equal(setenv("LOCPATH", folder, 1), 0);
    /* NOLINTBEGIN(cert-env33-c) */
    assert_int_equal(system("localedef -i tr_TR -f ISO-8859-9 \"$LOCPATH/tr_TR\""), 0);
    const bool loaded = setlocale(LC_ALL, "tr_TR");
    assert_int_equal(system("rm -r \"$LOCPATH\""), 0);
    /* NOLINTEND(cert-env33-c) */
    assert_true(loaded);
    expect_text(parse(version_1), version_1);
    expect_text(parse("MIN(DIALECT=MIR, OUT_DTYPE=I8)"), "v1:min(dialect=mir, out_dtype=i8)");
    assert_string_equal(localeconv()->decimal_point, ",");
    assert_non_null(setlocale(LC_ALL, "C"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(version_1_reads_and_writes),
        cmocka_unit_test(text_as_people_type_and_save_it),
        cmocka_unit_test(a_question_mark_is_an_unknown_extent),
        cmocka_unit_test(an_initial_value_keeps_its_kind_and_all_its_bits),
        cmocka_unit_test(a_time_type_is_named_as_in_numpy),
        cmocka_unit_test(text_cut_anywhere_is_refused),
        cmocka_unit_test(refusals_give_the_position_and_the_cause),
        cmocka_unit_test(what_text_cannot_hold_is_refused),
        cmocka_unit_test(random_ops_come_back_equal),
        cmocka_unit_test(the_locale_does_not_matter),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
