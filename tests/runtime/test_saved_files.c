/* States that earlier releases saved open with the results that they had, and go on. The files are
 * in states/; never remake one. */
#include "tests/support/check.h"
#include "tests/support/unit.h"

#include <math.h>
#include <string.h>

static rj_context *context;

#define OK(call)                             \
    do {                                     \
        if ((call) != RJ_OK)                 \
            fail_msg("%s", rj_last_error()); \
    } while (0)

/* Saving and loading again must keep all that the old file gave. */
static rj_accumulator *open_and_save_anew(int version, const char *name) {
    enum { ROOM = 4096 };
    char path[ROOM];
    char old[ROOM];
    snprintf(path, sizeof path, "%.*s/states/v%d_%s.state",
             (int)(strrchr(__FILE__, '/') - &__FILE__[0]), __FILE__, version, name);
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    size_t size = fread(old, 1, ROOM, file);
    fclose(file);

    rj_accumulator *accumulator;
    void *bytes;
    OK(rj_accumulator_load(context, old, size, NULL, &accumulator));
    OK(rj_accumulator_save(accumulator, &bytes, &size));
    rj_accumulator_destroy(accumulator);
    OK(rj_accumulator_load(context, bytes, size, NULL, &accumulator));
    rj_free(bytes);
    return accumulator;
}

/* These files hold the 19 statistics of release 1.0, over the first rows of an array. */

enum { SAVED_ROWS = 7, ROWS = 10, COLUMNS = 3 };

static const struct {
    rj_dtype dtype;
    bool skips_nan_and_takes_last;
    double unit;
} samples[] = {{RJ_F32, false, 0.37}, {RJ_F64, true, 0x1.3p500}, {RJ_F16, false, 0.11},
               {RJ_BF16, true, 0.37}, {RJ_I32, false, 9e7},      {RJ_U8, false, 11}};

static void make_sample_trial(int sample, trial *t) {
    test_request request = request_of(samples[sample].dtype);
    for (rj_stat stat = RJ_SUM; stat <= RJ_LOGSUMEXP; stat++)
        request.op.stats.at[request.op.stats.count++] = stat;
    request.op.axes = (rj_list)RJ_AXES(0);
    request.op.skip_nan = request.op.last_index = samples[sample].skips_nan_and_takes_last;
    request.input.shape = (rj_list)RJ_DIMS(ROWS, COLUMNS);
    assert_true(trial_make(t, &request));
    for (int i = 0; i < ROWS * COLUMNS; i++) {
        const double value =
            request.op.skip_nan && i == 4 ? NAN : (i * 7 % 23 - 5) * samples[sample].unit;
        element_store(request.input.dtype, t->input, i, element_bits(request.input.dtype, value));
    }
}

/* Release 1.0 had lost these products before it saved them. A second sum takes their place. */
static void excuse_overflowed_product(trial *t) {
    double *products = t->outputs[1];
    for (int i = 0; i < COLUMNS; i++)
        assert_false(isfinite(products[i]));
    t->request.op.stats.at[1] = RJ_SUM;
    memcpy(products, t->outputs[0], COLUMNS * sizeof *products);
}

static void every_statistic_goes_on(void **state) {
    (void)state;
    for (size_t sample = 0; sample < sizeof samples / sizeof samples[0]; sample++) {
        const rj_dtype dtype = samples[sample].dtype;
        rj_accumulator *a = open_and_save_anew(1, rj_dtype_name(dtype));
        trial t;
        make_sample_trial((int)sample, &t);
        const void *rest = (char *)t.input + rj_dtype_size(dtype) * SAVED_ROWS * COLUMNS;
        OK(rj_accumulator_update(
            a, &RJ_TENSOR(.dtype = dtype, .shape = RJ_DIMS(ROWS - SAVED_ROWS, COLUMNS)), &rest, 1,
            NULL, NULL));
        OK(rj_accumulator_read(a, t.outputs, (size_t)t.inference.output_count));
        if (dtype == RJ_F64)
            excuse_overflowed_product(&t);
        if (!check_outputs(&t))
            fail_msg("%s: %s", rj_dtype_name(dtype), t.failure);
        rj_accumulator_destroy(a);
        trial_free(&t);
    }
}

/* These files have one output for each statistic. Their data are given beside them. */

enum { MOST_RESULTS = 4 };

typedef struct {
    rj_dtype dtype;
    double value;
} result;

static void assert_reads(const rj_accumulator *accumulator, const result *wanted) {
    rj_inference inference = RJ_INFERENCE();
    OK(rj_accumulator_infer(accumulator, &inference));
    assert_int_equal(inference.shape.count, 0);
    uint64_t got[MOST_RESULTS] = {0};
    OK(rj_accumulator_read(accumulator, (void *[]){got, got + 1, got + 2, got + 3},
                           (size_t)inference.output_count));
    for (int i = 0; i < inference.output_count; i++) {
        assert_int_equal(inference.dtypes[i], wanted[i].dtype);
        assert_true(element_value(wanted[i].dtype, got[i]) == wanted[i].value);
    }
}

static void rules_that_have_changed_since(void **state) {
    (void)state;
    static const struct {
        const char *name;
        result results[MOST_RESULTS];
    } files[] = {
        /* 0 to 8 in three rows, with no axis: one flat index */
        {"tensorflow_argmax", {{RJ_I64, 8}}},
        /* l1, sum_square, abs_max and mean of i8 100, -100 */
        {"nd4j_norms", {{RJ_I8, -56}, {RJ_I8, 32}, {RJ_U8, 100}, {RJ_F32, 0}}},
        /* any and all of u8 0, 7 */
        {"torch_any_all", {{RJ_BOOL, 1}, {RJ_BOOL, 0}}},
    };
    for (size_t i = 0; i < sizeof files / sizeof files[0]; i++) {
        rj_accumulator *a = open_and_save_anew(1, files[i].name);
        assert_reads(a, files[i].results);
        rj_accumulator_destroy(a);
    }
}

static void merge_a_fresh_one(rj_accumulator *old, rj_dtype dtype, const void *data, int count) {
    rj_op op = RJ_OP();
    rj_tensor array = RJ_TENSOR();
    rj_accumulator *fresh;
    OK(rj_accumulator_op(old, &op));
    OK(rj_accumulator_input(old, 0, &array));
    OK(rj_accumulator_create(context, &op, &array, 1, NULL, &fresh));
    OK(rj_accumulator_update(fresh, &RJ_TENSOR(.dtype = dtype, .shape = RJ_DIMS(count)), &data, 1,
                             NULL, NULL));
    OK(rj_accumulator_merge(old, fresh));
    rj_accumulator_destroy(fresh);
}

/* The file has the one factor -3 2^-1074. */
static void a_product_gains_its_exponent(void **state) {
    (void)state;
    rj_accumulator *a = open_and_save_anew(1, "prod");
    assert_reads(a, (result[]){{RJ_F64, -0x3p-1074}});
    OK(rj_accumulator_merge(a, a));
    merge_a_fresh_one(a, RJ_F64, (double[]){0x1p1000, 0x1p1000, 0x1p148}, 3);
    assert_reads(a, (result[]){{RJ_F64, 9}});
    rj_accumulator_destroy(a);
}

/* The file has sum, var, std and l2 of i32 -7, 1, -7, 1 in the tensorflow dialect. */
static void an_integer_variance_goes_on_without_its_exact_sums(void **state) {
    (void)state;
    rj_accumulator *a = open_and_save_anew(1, "integer_var");
    assert_reads(a, (result[]){{RJ_I32, -12}, {RJ_I32, 16}, {RJ_I32, 4}, {RJ_I32, 10}});
    merge_a_fresh_one(a, RJ_I32, (int32_t[]){1, -7}, 2);
    assert_reads(a, (result[]){{RJ_I32, -18}, {RJ_I32, 16}, {RJ_I32, 4}, {RJ_I32, 12}});
    rj_accumulator_destroy(a);
}

/* Release 1.0 took a 1x3x1000 batch for an argmax of shape (25, 3, unknown) as i16, and could
 * then never read it. The peak is element 2999. */
static void a_state_that_could_not_be_read(void **state) {
    (void)state;
    rj_accumulator *a = open_and_save_anew(1, "narrow_index");
    assert_reads(a, (result[]){{RJ_I16, 2999}});
    rj_accumulator_destroy(a);
}

static void masks_weights_and_times(void **state) {
    (void)state;
    static const struct {
        const char *name;
        result results[MOST_RESULTS];
    } files[] = {
        /* sum, mean, var and weight_sum of 1 and 5, with weights 2^100 and 3 2^100 */
        {"weighted", {{RJ_F64, 0x1p104}, {RJ_F64, 4}, {RJ_F64, 3}, {RJ_F64, 0x1p102}}},
        /* max, argmin, count and sum of -9 (masked out), 4 and 1, with an initial 2 */
        {"masked", {{RJ_F32, 4}, {RJ_I64, 2}, {RJ_I64, 2}, {RJ_F32, 7}}},
        /* max, argmax and mean of 10 s, NaT (masked out) and 30 s */
        {"times", {{RJ_I64, 30}, {RJ_I64, 2}, {RJ_I64, 20}}},
    };
    for (size_t i = 0; i < sizeof files / sizeof files[0]; i++) {
        rj_accumulator *a = open_and_save_anew(3, files[i].name);
        assert_reads(a, files[i].results);
        rj_accumulator_destroy(a);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_statistic_goes_on),
        cmocka_unit_test(rules_that_have_changed_since),
        cmocka_unit_test(a_product_gains_its_exponent),
        cmocka_unit_test(an_integer_variance_goes_on_without_its_exact_sums),
        cmocka_unit_test(a_state_that_could_not_be_read),
        cmocka_unit_test(masks_weights_and_times),
    };
    if (rj_context_create(NULL, &context) != RJ_OK)
        return 1;
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    rj_context_destroy(context);
    return failures;
}
