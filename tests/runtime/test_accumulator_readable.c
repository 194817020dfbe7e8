/* An accumulator never takes a batch or a merge after which it cannot be read or saved. */
#include "runtime/accumulator/accumulator.h"
#include "tests/shape/expect.h"
#include "tests/support/random.h"

static rj_context *context;

static rj_accumulator *make(const rj_op *op, const rj_tensor *array) {
    rj_accumulator *made;
    expect_ok(rj_accumulator_create(context, op, array, 1, NULL, &made));
    return made;
}

/* Every element is the one value, so a batch of any size needs no memory. */
static rj_status add(rj_accumulator *to, rj_list shape, float value, const rj_list *offset) {
    const rj_tensor batch =
        RJ_TENSOR(.dtype = RJ_F32, .shape = shape, .strides = {.set = true, .count = shape.count});
    return rj_accumulator_update(to, &batch, (const void *[]){&value}, 1, offset, NULL);
}

static void expect_readable(const rj_accumulator *accumulator) {
    enum { MOST_OUTPUTS = 64 };
    int64_t first[MOST_OUTPUTS], second[MOST_OUTPUTS];
    rj_inference result = RJ_INFERENCE();
    expect_ok(rj_accumulator_infer(accumulator, &result));
    expect_ok(
        rj_accumulator_read(accumulator, (void *[]){first, second}, (size_t)result.output_count));

    void *bytes;
    size_t size;
    rj_accumulator *loaded;
    expect_ok(rj_accumulator_save(accumulator, &bytes, &size));
    expect_ok(rj_accumulator_load(context, bytes, size, NULL, &loaded));
    assert_int_equal(rj_accumulator_count(loaded), rj_accumulator_count(accumulator));
    rj_accumulator_destroy(loaded);
    rj_free(bytes);
}

#define NARROW_ARGMAX RJ_OP(OF(RJ_ARGMAX), .out_dtype = RJ_I16)
#define DIMS(...) ((rj_list)RJ_DIMS(__VA_ARGS__))

static void a_batch_cannot_settle_too_many_indices(void **state) {
    (void)state;
    rj_accumulator *a = make(&NARROW_ARGMAX, &INPUT(RJ_F32, 25, 3, RJ_UNKNOWN));
    expect_refusal(add(a, DIMS(1, 3, 1000), 1, NULL), RJ_ERROR_TYPE,
                   "shape (25, 3, 1000), and then out_dtype i16 cannot hold the index");
    assert_int_equal(rj_accumulator_count(a), 0);
    expect_ok(add(a, DIMS(1, 3, 436), 1, NULL));
    expect_readable(a);
    rj_accumulator_destroy(a);
}

/* Release 1.0 took that batch, and saved the shape. */
static void a_state_that_settled_too_many_goes_as_far_as_its_type(void **state) {
    (void)state;
    const rj_tensor settled = INPUT(RJ_F32, 25, 3, 1000);
    rj_accumulator *old;
    expect_refusal(rj_accumulator_create(context, &NARROW_ARGMAX, &settled, 1, NULL, &old),
                   RJ_ERROR_TYPE, "cannot hold the index");
    expect_ok(rj_accumulator_create_under(RJ_EDITION_1_0, context, &NARROW_ARGMAX, &settled, 1,
                                          NULL, &old));
    for (int row = 0; row < 10; row++)
        expect_ok(add(old, DIMS(1, 3, 1000), (float)row, NULL));
    expect_refusal(add(old, DIMS(1, 3, 1000), 10, NULL), RJ_ERROR_TYPE, "may reach 32999");
    int16_t index;
    rj_inference result = RJ_INFERENCE();
    expect_ok(rj_accumulator_infer(old, &result));
    assert_int_equal(result.dtypes[0], RJ_I16);
    expect_ok(rj_accumulator_read(old, (void *[]){&index}, 1));
    assert_int_equal(index, 27000);

    rj_accumulator *fresh = make(&NARROW_ARGMAX, &INPUT(RJ_F32, 25, 3, RJ_UNKNOWN));
    expect_refusal(rj_accumulator_merge(fresh, old), RJ_ERROR_TYPE, "shape (25, 3, 1000)");
    rj_accumulator_destroy(fresh);
    rj_accumulator_destroy(old);
}

static void a_label_with_no_end_does_not_stop_a_save(void **state) {
    (void)state;
    rj_op op = RJ_OP(OF(RJ_SUM));
    memset(op.label, 'x', sizeof op.label);
    rj_accumulator *a = make(&op, &INPUT(RJ_F32, RJ_UNKNOWN));
    expect_ok(add(a, DIMS(2), 1, NULL));
    expect_readable(a);
    rj_accumulator_destroy(a);
}

/* Random histories. Ops and extents come from short lists, so that most kernels are cached. */

enum { RANK = 3 };

static rj_op draw_op(random_source *rng) {
    static const char *const ops[] = {
        "argmax(out_dtype=i8)",
        "nanargmin(out_dtype=i8, axes=[0,2], dialect=onnx)",
        "argmin,count(out_dtype=u8, axes=[1,2])",
        "count_nonzero(out_dtype=bf16)",
        "max,argmax(axes=[0,1], dialect=torch)",
    };
    rj_op op = RJ_OP();
    expect_ok(rj_op_parse(RANDOM_PICK(rng, ops), &op));
    return op;
}

static int64_t draw_extent(random_source *rng) {
    return random_one_in(rng, 2) ? 2 : 12;
}

static rj_status add_random(random_source *rng, rj_accumulator *to) {
    const int64_t offsets[] = {0, 1, 9, RJ_MAX_ELEMENTS / 2};
    const rj_list *axes = &to->accumulation.axes;
    rj_list shape = to->accumulation.seen.array.shape;
    rj_list offset = {.set = true, .count = axes->count};
    for (int a = 0; a < RANK; a++)
        if (shape.at[a] == RJ_UNKNOWN)
            shape.at[a] = draw_extent(rng);
    shape.at[axes->at[0]] = 1;
    offset.at[0] = RANDOM_PICK(rng, offsets);
    return add(to, shape, 1, random_one_in(rng, 4) ? &offset : NULL);
}

static void random_histories_stay_readable(void **state) {
    (void)state;
    enum { HISTORIES = 600, STEPS = 12 };
    random_source rng = {11};
    int taken = 0, refused_on_settling = 0;
    for (int history = 0; history < HISTORIES; history++) {
        const rj_op op = draw_op(&rng);
        rj_tensor array = INPUT(RJ_F32, 0, 0, 0);
        for (int a = 0; a < RANK; a++)
            array.shape.at[a] = random_one_in(&rng, 3) ? RJ_UNKNOWN : draw_extent(&rng);
        rj_accumulator *pair[2];
        if (rj_accumulator_create(context, &op, &array, 1, NULL, &pair[0]) != RJ_OK)
            continue;
        pair[1] = make(&op, &array);
        for (int step = 0; step < STEPS; step++) {
            rj_accumulator *a = pair[random_below(&rng, 2)];
            const rj_status status = random_one_in(&rng, 3)
                                         ? rj_accumulator_merge(a, pair[random_below(&rng, 2)])
                                         : add_random(&rng, a);
            taken += status == RJ_OK;
            refused_on_settling += status != RJ_OK && strstr(rj_last_error(), "whole array");
            if (rj_accumulator_count(a) > 0)
                expect_readable(a);
        }
        rj_accumulator_destroy(pair[0]);
        rj_accumulator_destroy(pair[1]);
    }
    assert_true(taken > HISTORIES && refused_on_settling > 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_batch_cannot_settle_too_many_indices),
        cmocka_unit_test(a_state_that_settled_too_many_goes_as_far_as_its_type),
        cmocka_unit_test(a_label_with_no_end_does_not_stop_a_save),
        cmocka_unit_test(random_histories_stay_readable),
    };
    if (rj_context_create(NULL, &context) != RJ_OK)
        return 1;
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    rj_context_destroy(context);
    return failures;
}
