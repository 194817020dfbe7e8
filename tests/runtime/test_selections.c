/* What the runtime does for medians and quantiles: the policy, scratch, threads and refusals. */
#include "redjit.h"
#include "runtime/code/stock.h"
#include "tests/shape/expect.h"

#include <stdlib.h>

enum { LONGEST = 1 << 19 };

static rj_context *context;
static int32_t *ramp; /* falls to 0 */

static int set_up(void **state) {
    (void)state;
    ramp = malloc(LONGEST * sizeof *ramp);
    for (int i = 0; ramp && i < LONGEST; i++)
        ramp[i] = LONGEST - 1 - i;
    return !ramp || rj_context_create(NULL, &context) != RJ_OK;
}

static int tear_down(void **state) {
    (void)state;
    free(ramp);
    rj_context_destroy(context);
    return 0;
}

static uint64_t compiles(void) {
    rj_cache_info info = RJ_CACHE_INFO();
    expect_ok(rj_context_cache_info(context, &info));
    return info.compiles;
}

/* A network and a scan serve them all. */
static void changing_lengths_and_quantiles_take_two_kernels(void **state) {
    (void)state;
    enum { ROWS = 40 };
    for (int64_t length = 2; length < 9000; length += 1 + length / 8) {
        const double q = 1.0 / (double)(1 + length % 7);
        rj_op op = RJ_OP(.kind = RJ_QUANTILE, .q = RJ_QUANTILES(q, 0, 1), .axes = RJ_AXES(1));
        op.q.count = 2 + (int32_t)(length % 2);
        double found[3][ROWS];
        expect_ok(rj_run(context, &op, &INPUT(RJ_I32, ROWS, length),
                         (const void *[]){ramp + LONGEST - ROWS * length}, 1,
                         (void *[]){found[0], found[1], found[2]}, (size_t)op.q.count, NULL, NULL));
        assert_true(found[0][ROWS - 1] == (double)(length - 1) * q &&
                    found[1][ROWS - 2] == (double)length);
    }
    assert_int_equal(compiles(), 2);
}

static void floats_along_one_axis_are_in_stock(void **state) {
    (void)state;
    if (!rj_stock_target())
        skip();
    for (int i = 0; i < 2 * 2 * 3 * 3; i++) {
        rj_op op = RJ_OP(.kind = RJ_MEDIAN, .axes = RJ_AXES(i % 3), .skip_nan = i / 9 % 2);
        if (i / 3 % 3) {
            op.kind = RJ_QUANTILE;
            op.q = (rj_quantiles)RJ_QUANTILES(0.25, 0.75);
            op.out_dtype = i / 3 % 3 == 1 ? RJ_F64 : RJ_DTYPE_UNSET;
        }
        rj_kernel *kernel;
        expect_ok(rj_prepare(context, &op, &INPUT(i < 18 ? RJ_F32 : RJ_F64, 9, 700, 50), 1,
                             &RJ_OPTIONS(.no_compile = true), &kernel));
        rj_kernel_release(kernel);
    }
}

/* ThreadSanitizer watches this one. */
static void threads_share_the_passes_over_one_slice(void **state) {
    (void)state;
    const rj_op op = RJ_OP(.kind = RJ_MEDIAN);
    rj_kernel *kernel;
    double median = 0;
    expect_ok(rj_compile(context, &op, &INPUT(RJ_I32, LONGEST), 1, NULL, &kernel));
    rj_run_options options =
        RJ_RUN_OPTIONS(.threads = 3, .scratch_size = rj_kernel_scratch_size(kernel) - 1);
    assert_in_range(options.scratch_size, 1, (4 << 20) + 64);
    options.scratch = malloc(options.scratch_size + 1);
    expect_refusal(
        rj_kernel_run(kernel, (const void *[]){ramp}, 1, (void *[]){&median}, 1, &options),
        RJ_ERROR_ARGUMENT, "scratch_size");
    options.scratch_size++;
    expect_ok(rj_kernel_run(kernel, (const void *[]){ramp}, 1, (void *[]){&median}, 1, &options));
    assert_true(median == (LONGEST - 1) / 2.0);
    free(options.scratch);
    rj_kernel_release(kernel);
}

static void short_slices_need_no_scratch(void **state) {
    (void)state;
    rj_kernel *kernel;
    expect_ok(rj_compile(context, &RJ_OP(.kind = RJ_MEDIAN, .axes = RJ_AXES(1)),
                         &INPUT(RJ_F32, 5000, 4000), 1, NULL, &kernel));
    assert_int_equal(rj_kernel_scratch_size(kernel), 0);
    rj_kernel_release(kernel);
}

static void bad_calls_write_nothing(void **state) {
    (void)state;
    const rj_op op =
        RJ_OP(.kind = RJ_QUANTILE, .q = RJ_QUANTILES(0.1, 0.9), .method = RJ_METHOD_LOWER);
    const void *inputs[] = {ramp};
    int32_t found = -1;
    expect_refusal(
        rj_run(context, &op, &INPUT(RJ_I32, 5), inputs, 1, (void *[]){&found}, 1, NULL, NULL),
        RJ_ERROR_ARGUMENT, "the kernel takes 2");
    expect_refusal(
        rj_run(context, &op, &INPUT(RJ_I32, 5), inputs, 1, (void *[]){&found, NULL}, 2, NULL, NULL),
        RJ_ERROR_ARGUMENT, "outputs[1] is NULL");
    rj_kernel *kernel;
    expect_ok(rj_compile(context, &op, &INPUT(RJ_I32, RJ_UNKNOWN), 1, &RJ_OPTIONS(.flexible = true),
                         &kernel));
    expect_refusal(rj_kernel_run(kernel, inputs, 1, (void *[]){&found, &found}, 2,
                                 &RJ_RUN_OPTIONS(.shape = RJ_DIMS(0))),
                   RJ_ERROR_ARGUMENT, "empty slice");
    rj_kernel_release(kernel);
    assert_int_equal(found, -1);
    rj_accumulator *accumulator;
    expect_refusal(
        rj_accumulator_create(context, &op, &INPUT(RJ_I32, RJ_UNKNOWN), 1, NULL, &accumulator),
        RJ_ERROR_ARGUMENT, "needs all of a slice at once");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(changing_lengths_and_quantiles_take_two_kernels, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(floats_along_one_axis_are_in_stock, set_up, tear_down),
        cmocka_unit_test_setup_teardown(threads_share_the_passes_over_one_slice, set_up, tear_down),
        cmocka_unit_test_setup_teardown(short_slices_need_no_scratch, set_up, tear_down),
        cmocka_unit_test_setup_teardown(bad_calls_write_nothing, set_up, tear_down),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
