/* What an accumulator takes and refuses, and its saved form. */
#include "redjit.h"
#include "tests/support/unit.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#define OK(call) expect(call, RJ_OK, "")
#define LIST(...) (&(rj_list)RJ_DIMS(__VA_ARGS__))

static rj_context *context;

static void expect(rj_status got, rj_status wanted, const char *complaint) {
    if (got != wanted || !strstr(rj_last_error(), complaint))
        fail_msg("status %d, \"%s\"; wanted %d, \"%s\"", got, rj_last_error(), wanted, complaint);
}

static rj_accumulator *make(rj_op op, rj_dtype dtype, const rj_list *shape) {
    rj_accumulator *made;
    OK(rj_accumulator_create(context, &op, &RJ_TENSOR(.dtype = dtype, .shape = *shape), 1, NULL,
                             &made));
    return made;
}

static rj_status add(rj_accumulator *to, const rj_list *shape, const float *data,
                     const rj_list *offset) {
    return rj_accumulator_update(to, &RJ_TENSOR(.dtype = RJ_F32, .shape = *shape),
                                 (const void *[]){data}, 1, offset, NULL);
}

static int64_t read_integer(const rj_accumulator *accumulator) {
    int64_t result = 0;
    OK(rj_accumulator_read(accumulator, (void *[]){&result}, 1));
    return result;
}

typedef struct {
    void *bytes;
    size_t size;
} saved;

static saved save(const rj_accumulator *accumulator) {
    saved state;
    OK(rj_accumulator_save(accumulator, &state.bytes, &state.size));
    return state;
}

/* Frees `before`. */
static void assert_saves_as(const rj_accumulator *accumulator, saved before) {
    const saved now = save(accumulator);
    assert_int_equal(now.size, before.size);
    assert_memory_equal(now.bytes, before.bytes, now.size);
    rj_free(now.bytes);
    rj_free(before.bytes);
}

static const float six[] = {1, 4, 2, 9, 8, 0};

static void requests_that_cannot_accumulate(void **state) {
    (void)state;
    const rj_op sum = RJ_OP(.stats = RJ_STATS(RJ_SUM), .axes = RJ_AXES(0));
    const rj_op tile = RJ_OP(.kind = RJ_TILE, .multiples = RJ_DIMS(2, 2));
    const rj_tensor known = RJ_TENSOR(.dtype = RJ_F32, .shape = RJ_DIMS(2, 3));
    const rj_tensor vague = RJ_TENSOR(.dtype = RJ_F32, .shape = RJ_DIMS(2, RJ_UNKNOWN));
    rj_accumulator *made;
    expect(rj_accumulator_create(context, &tile, &known, 1, NULL, &made), RJ_ERROR_ARGUMENT,
           "tile");
    expect(rj_accumulator_create(context, &sum, &vague, 1, NULL, &made), RJ_ERROR_ARGUMENT,
           "axis 1");
    expect(rj_accumulator_create(context, &sum, &known, 1, &RJ_OPTIONS(.out_strides = RJ_DIMS(2)),
                                 &made),
           RJ_ERROR_ARGUMENT, "out_strides");
    expect(rj_accumulator_create(context, &sum, &known, 1, &RJ_OPTIONS(.no_compile = true), &made),
           RJ_ERROR_ARGUMENT, "no_compile");
    expect(rj_accumulator_create(context, &sum, &known, 1, &RJ_OPTIONS(.cpu = "abacus"), &made),
           RJ_ERROR_TARGET, "abacus");
    expect(rj_accumulator_create(NULL, &sum, &known, 1, NULL, &made), RJ_ERROR_ARGUMENT, "context");
    assert_null(made);
}

static void refusals_change_nothing(void **state) {
    (void)state;
    const rj_op op = RJ_OP(.stats = RJ_STATS(RJ_VAR, RJ_ARGMAX), .axes = RJ_AXES(0, 1));
    const rj_list *shape = LIST(3, 2, 3);
    rj_accumulator *a = make(op, RJ_F32, shape);
    OK(add(a, LIST(1, 2, 3), six, NULL));
    OK(add(a, LIST(1, 2, 3), six, NULL));
    const saved before = save(a);

    expect(add(a, LIST(1, 2, 2), six, NULL), RJ_ERROR_ARGUMENT, "(1, 2, 2)");
    expect(add(a, LIST(2, 3), six, NULL), RJ_ERROR_ARGUMENT, "(2, 3)");
    expect(add(a, LIST(RJ_UNKNOWN, 2, 3), six, NULL), RJ_ERROR_ARGUMENT, "(?, 2, 3)");
    expect(add(a, LIST(1, 1, 3), six, NULL), RJ_ERROR_ARGUMENT, "span axis 1");
    expect(add(a, LIST(2, 2, 3), six, NULL), RJ_ERROR_ARGUMENT, "reach 4");
    expect(add(a, LIST(1, 2, 3), six, LIST(0)), RJ_ERROR_ARGUMENT, "offset is (0)");
    expect(add(a, LIST(1, 2, 3), six, LIST(-1, 0)), RJ_ERROR_ARGUMENT, "-1");
    expect(add(a, LIST(1, 2, 3), six, LIST(0, 1)), RJ_ERROR_ARGUMENT, "axis 1");
    expect(add(a, LIST(1, 2, 3), six, LIST(INT64_MAX, 0)), RJ_ERROR_ARGUMENT, "axis 0");
    expect(add(a, LIST(1, 2, 3), NULL, NULL), RJ_ERROR_ARGUMENT, "NULL");
    expect(rj_accumulator_update(a, &RJ_TENSOR(.dtype = RJ_I32, .shape = RJ_DIMS(1, 2, 3)),
                                 (const void *[]){six}, 1, NULL, NULL),
           RJ_ERROR_TYPE, "i32");
    expect(rj_accumulator_merge(a, a), RJ_ERROR_ARGUMENT, "reach 4");
    expect(rj_accumulator_read(a, (void *[]){NULL, NULL}, 2), RJ_ERROR_ARGUMENT, "outputs[0]");

    rj_op corrected = op;
    corrected.correction = (rj_real)RJ_REAL(1);
    rj_accumulator *others[] = {make(corrected, RJ_F32, shape), make(op, RJ_F64, shape),
                                make(op, RJ_F32, LIST(3, 2, 4))};
    expect(rj_accumulator_merge(a, others[0]), RJ_ERROR_ARGUMENT, "correction");
    expect(rj_accumulator_merge(a, others[1]), RJ_ERROR_TYPE, "f64");
    expect(rj_accumulator_merge(a, others[2]), RJ_ERROR_ARGUMENT, "(3, 2, 4)");
    OK(add(a, LIST(0, 2, 3), NULL, LIST(3, 0)));
    assert_saves_as(a, before);
    for (int i = 0; i < 3; i++)
        rj_accumulator_destroy(others[i]);
    rj_accumulator_destroy(a);
}

static void nothing_seen_reads_as_empty_slices(void **state) {
    (void)state;
    const rj_list *shape = LIST(RJ_UNKNOWN, 2);
    rj_op op = RJ_OP(.stats = RJ_STATS(RJ_PROD, RJ_MEAN), .axes = RJ_AXES(0));
    float first[2], second[2];
    rj_accumulator *a = make(op, RJ_F32, shape);
    OK(rj_accumulator_read(a, (void *[]){first, second}, 2));
    assert_true(first[0] == 1 && first[1] == 1 && isnan(second[0]) && isnan(second[1]));
    rj_accumulator_destroy(a);

    op.stats = (rj_stats)RJ_STATS(RJ_MAX);
    a = make(op, RJ_F32, shape);
    expect(rj_accumulator_read(a, (void *[]){first}, 1), RJ_ERROR_ARGUMENT, "max of an empty");
    rj_accumulator_destroy(a);

    op.dialect = RJ_ONNX;
    a = make(op, RJ_F32, shape);
    OK(rj_accumulator_read(a, (void *[]){first}, 1));
    assert_true(first[1] == -INFINITY);
    rj_accumulator_destroy(a);
}

static void nd4j_gives_zero_without_freedom_with_axes_as_an_input(void **state) {
    (void)state;
    const rj_op op = RJ_OP(.stats = RJ_STATS(RJ_VAR), .correction = RJ_REAL(2), .dialect = RJ_ND4J);
    const rj_tensor inputs[] = {
        RJ_TENSOR(.dtype = RJ_F32, .shape = RJ_DIMS(4, 1)),
        RJ_TENSOR(.dtype = RJ_I64, .shape = RJ_DIMS(1), .values = &(int64_t){0})};
    rj_accumulator *a;
    float variance;
    OK(rj_accumulator_create(context, &op, inputs, 2, NULL, &a));
    rj_op kept = RJ_OP();
    OK(rj_accumulator_op(a, &kept));
    assert_int_equal(kept.axes.count, 1);
    OK(add(a, LIST(2, 1), six, NULL));
    OK(rj_accumulator_read(a, (void *[]){&variance}, 1));
    assert_true(variance == 0);
    OK(add(a, LIST(2, 1), six + 2, NULL));
    OK(rj_accumulator_read(a, (void *[]){&variance}, 1));
    assert_true(variance == 19);
    rj_accumulator_destroy(a);
}

static void indices_are_global(void **state) {
    (void)state;
    const int64_t far = INT64_C(1) << 40;
    rj_accumulator *a = make(RJ_OP(.stats = RJ_STATS(RJ_ARGMAX), .last_index = true), RJ_F32,
                             LIST(RJ_UNKNOWN, RJ_UNKNOWN));
    expect(add(a, LIST(2, 3), six, LIST(0, 0)), RJ_ERROR_ARGUMENT, "unknown extent on axis 1");
    OK(add(a, LIST(2, 3), six, NULL));
    assert_int_equal(read_integer(a), 3);
    OK(rj_accumulator_merge(a, a));
    assert_int_equal(read_integer(a), 9);
    OK(add(a, LIST(3, 2), six, LIST(far, 1)));
    assert_int_equal(read_integer(a), (far + 1) * 3 + 2);
    OK(add(a, LIST(2, 3), six, NULL));
    assert_int_equal(read_integer(a), (far + 4) * 3);
    expect(add(a, LIST(2, 3), six, LIST(RJ_MAX_ELEMENTS / 2, 0)), RJ_ERROR_LIMIT, "limit");
    rj_accumulator_destroy(a);
}

static void results_that_outgrow_their_type(void **state) {
    (void)state;
    rj_accumulator *a =
        make(RJ_OP(.stats = RJ_STATS(RJ_ARGMIN), .out_dtype = RJ_U8), RJ_F32, LIST(RJ_UNKNOWN));
    OK(add(a, LIST(6), six, LIST(250)));
    expect(add(a, LIST(1), six, NULL), RJ_ERROR_TYPE, "256");
    assert_int_equal(read_integer(a), 255);
    rj_accumulator_destroy(a);

    a = make(RJ_OP(.stats = RJ_STATS(RJ_COUNT), .out_dtype = RJ_I8), RJ_F32, LIST(RJ_UNKNOWN));
    for (int i = 0; i < 21; i++)
        OK(add(a, LIST(6), six, NULL));
    expect(add(a, LIST(2), six, NULL), RJ_ERROR_TYPE, "128");
    assert_int_equal(read_integer(a), 126);
    rj_accumulator_destroy(a);
}

static void doubling_up_to_the_limit_after_the_context(void **state) {
    (void)state;
    const rj_op op = RJ_OP(.stats = RJ_STATS(RJ_MEAN, RJ_VAR));
    const rj_tensor array = RJ_TENSOR(.dtype = RJ_U8, .shape = RJ_DIMS(RJ_UNKNOWN));
    rj_context *own;
    rj_accumulator *a;
    OK(rj_context_create(NULL, &own));
    OK(rj_accumulator_create(own, &op, &array, 1, NULL, &a));
    rj_context_destroy(own);
    OK(rj_accumulator_update(a, &RJ_TENSOR(.dtype = RJ_U8, .shape = RJ_DIMS(2)),
                             (const void *[]){(uint8_t[]){255, 1}}, 1, NULL, NULL));
    while (rj_accumulator_count(a) < RJ_MAX_ELEMENTS)
        OK(rj_accumulator_merge(a, a));
    expect(rj_accumulator_merge(a, a), RJ_ERROR_LIMIT, "limit");
    double mean, variance;
    OK(rj_accumulator_read(a, (void *[]){&mean, &variance}, 2));
    assert_true(mean == 128 && variance == 127 * 127);
    rj_accumulator_destroy(a);
}

static void settled_extents_cannot_overflow_the_array(void **state) {
    (void)state;
    rj_accumulator *a =
        make(RJ_OP(.stats = RJ_STATS(RJ_ARGMAX)), RJ_F32, LIST(INT64_C(1) << 60, RJ_UNKNOWN));
    const saved before = save(a);
    expect(add(a, LIST(1, 6), six, NULL), RJ_ERROR_LIMIT, "(1152921504606846976, 6)");
    assert_saves_as(a, before);
    rj_accumulator_destroy(a);
}

static void expect_no_load(const void *bytes, size_t size, const char *complaint) {
    rj_accumulator *loaded;
    assert_int_not_equal(rj_accumulator_load(context, bytes, size, NULL, &loaded), RJ_OK);
    assert_null(loaded);
    if (!strstr(rj_last_error(), complaint))
        fail_msg("\"%s\" does not say \"%s\"", rj_last_error(), complaint);
}

static void damaged_states_are_refused(void **state) {
    (void)state;
    /* As from a faulty writer, whose checksum is right. */
    static const struct {
        int at;
        unsigned char value;
        const char *complaint;
    } faults[] = {{0, 'X', "no saved state"},
                  {8, 4, "version 4"},
                  {12, 99, "99"},
                  {20, 65, "header"},
                  {27, 1, "header"},
                  {39, 0x80, "header"},
                  {39, 0x70, "limit"},
                  {60, 1, "calls for"},
                  {64, '!', "op"},
                  {8, 1, "header"},
                  {30, 0, "header"},
                  {30, 9, "edition"},
                  {8, 3, "header"}};
    rj_accumulator *a =
        make(RJ_OP(.stats = RJ_STATS(RJ_VAR), .axes = RJ_AXES(0)), RJ_F32, LIST(RJ_UNKNOWN, 3));
    OK(add(a, LIST(2, 3), six, NULL));
    const saved good = save(a);
    unsigned char *bytes = malloc(good.size);
    assert_non_null(bytes);
    for (size_t at = 0; at < good.size; at++) {
        memcpy(bytes, good.bytes, good.size);
        expect_no_load(bytes, at, "cut off");
        bytes[at] ^= (unsigned char)(1U << at % 8);
        expect_no_load(bytes, good.size, "saved state");
    }
    for (size_t i = 0; i < sizeof faults / sizeof faults[0]; i++) {
        memcpy(bytes, good.bytes, good.size);
        bytes[faults[i].at] = faults[i].value;
        const uint64_t checksum = XXH3_64bits(bytes, good.size - sizeof checksum);
        memcpy(bytes + good.size - sizeof checksum, &checksum, sizeof checksum);
        expect_no_load(bytes, good.size, faults[i].complaint);
    }
    free(bytes);
    rj_free(good.bytes);
    rj_accumulator_destroy(a);
}

static void index_dtype_is_saved_and_bounds_the_batches(void **state) {
    (void)state;
    const rj_op op = RJ_OP(.stats = RJ_STATS(RJ_MAX, RJ_ARGMAX), .index_dtype = RJ_I8);
    rj_accumulator *first = make(op, RJ_F32, LIST(RJ_UNKNOWN));
    OK(add(first, LIST(2), (float[]){0.5F, 0.25F}, NULL));
    const saved bytes = save(first);
    rj_accumulator *loaded;
    OK(rj_accumulator_load(context, bytes.bytes, bytes.size, NULL, &loaded));
    rj_free(bytes.bytes);

    OK(add(loaded, LIST(2), (float[]){0.125F, 0.9F}, LIST(126)));
    expect(add(loaded, LIST(1), six, LIST(128)), RJ_ERROR_TYPE, "index_dtype i8 cannot hold");
    float peak;
    int8_t index[2] = {0, 55};
    OK(rj_accumulator_read(loaded, (void *[]){&peak, index}, 2));
    assert_true(peak == 0.9F && index[0] == 127 && index[1] == 55);

    rj_accumulator *wide = make(RJ_OP(.stats = op.stats), RJ_F32, LIST(RJ_UNKNOWN));
    expect(rj_accumulator_merge(wide, first), RJ_ERROR_ARGUMENT, "index_dtype=i8");
    rj_accumulator_destroy(wide);
    rj_accumulator_destroy(loaded);
    rj_accumulator_destroy(first);
}

static void inference_names_the_reduced_axes(void **state) {
    (void)state;
    rj_accumulator *sums = make(RJ_OP(.stats = RJ_STATS(RJ_SUM), .axes = RJ_AXES(-1, 0)), RJ_F32,
                                LIST(RJ_UNKNOWN, 1, 1));
    rj_inference inference = RJ_INFERENCE();
    OK(rj_accumulator_infer(sums, &inference));
    const rj_list *axes = &inference.reduced_axes;
    assert_true(axes->set && axes->count == 2 && axes->at[0] == 0 && axes->at[1] == 2);
    rj_accumulator_destroy(sums);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(requests_that_cannot_accumulate),
        cmocka_unit_test(refusals_change_nothing),
        cmocka_unit_test(nothing_seen_reads_as_empty_slices),
        cmocka_unit_test(nd4j_gives_zero_without_freedom_with_axes_as_an_input),
        cmocka_unit_test(indices_are_global),
        cmocka_unit_test(results_that_outgrow_their_type),
        cmocka_unit_test(doubling_up_to_the_limit_after_the_context),
        cmocka_unit_test(settled_extents_cannot_overflow_the_array),
        cmocka_unit_test(damaged_states_are_refused),
        cmocka_unit_test(index_dtype_is_saved_and_bounds_the_batches),
        cmocka_unit_test(inference_names_the_reduced_axes),
    };
    if (rj_context_create(NULL, &context) != RJ_OK)
        return 1;
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    rj_context_destroy(context);
    return failures;
}
