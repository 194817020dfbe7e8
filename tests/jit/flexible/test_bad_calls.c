/* A bad request or call gets an error that names the cause, and nothing is written. */
#include "redjit.h"
#include "tests/shape/expect.h"

#include <string.h>

#define ANY RJ_UNKNOWN
#define BIG(bits) (INT64_C(1) << (bits))
#define F32(...) RJ_TENSOR(.dtype = RJ_F32, __VA_ARGS__)
#define ROWS(...) RJ_OP(.axes = RJ_AXES(-1), __VA_ARGS__)
#define CALL RJ_RUN_OPTIONS

static const rj_op sum = {.size = sizeof sum, OF(RJ_SUM), .axes = RJ_AXES(-1)};
static const rj_options flexible = {.size = sizeof flexible, .flexible = true};
static rj_context *context;
static rj_kernel *kernel;

static rj_status compile(rj_op op, rj_tensor input, rj_options options) {
    rj_kernel_release(kernel);
    kernel = NULL;
    return rj_compile(context, &op, &input, 1, &options, &kernel);
}

static void use(rj_op op, rj_tensor input) {
    assert_int_equal(compile(op, input, flexible), RJ_OK);
}

static rj_status call(rj_run_options options, bool *wrote) {
    static const float input[1024];
    int64_t output[64];
    int64_t before[64];
    memset(output, 0xa5, sizeof output);
    memset(before, 0xa5, sizeof before);
    const rj_status status =
        rj_kernel_run(kernel, (const void *[]){input}, 1, (void *[]){output}, 1, &options);
    *wrote = memcmp(output, before, sizeof output) != 0;
    return status;
}

static void accepts(rj_run_options options) {
    bool wrote;
    assert_int_equal(call(options, &wrote), RJ_OK);
    assert_true(wrote);
}

static void refuses(rj_run_options options, rj_status status, const char *words) {
    bool wrote;
    expect_refusal(call(options, &wrote), status, words);
    assert_false(wrote);
}

static void bad_extents(void **state) {
    (void)state;
    use(sum, F32(.shape = RJ_DIMS(ANY, 3, ANY)));
    accepts(CALL(.shape = RJ_DIMS(2, 3, 4)));
    refuses(CALL(.threads = 1), RJ_ERROR_ARGUMENT, "unset");
    refuses(CALL(.shape = RJ_DIMS(2, 3)), RJ_ERROR_ARGUMENT, "compiled for (?, 3, ?)");
    refuses(CALL(.shape = RJ_DIMS(2, 3, 4, 1)), RJ_ERROR_ARGUMENT, "compiled for");
    refuses(CALL(.shape = RJ_DIMS(2, 4, 4)), RJ_ERROR_ARGUMENT, "compiled for");
    refuses(CALL(.shape = RJ_DIMS(-1, 3, 4)), RJ_ERROR_ARGUMENT, "negative");
    refuses(CALL(.shape = RJ_DIMS(0, 3, -4)), RJ_ERROR_ARGUMENT, "negative");
    refuses(CALL(.shape = RJ_DIMS(2, 3, ANY)), RJ_ERROR_ARGUMENT, "options.shape");
    refuses(CALL(.shape = RJ_DIMS(BIG(32), 3, BIG(32))), RJ_ERROR_LIMIT, "options.shape");
    refuses(CALL(.shape = RJ_DIMS(BIG(24), 3, BIG(24))), RJ_ERROR_LIMIT, "options.shape");
    refuses(CALL(.shape = RJ_DIMS(BIG(50), 3, 0)), RJ_ERROR_LIMIT, "options.shape");
    refuses(CALL(.shape = {.set = true, .count = RJ_MAX_RANK + 1}), RJ_ERROR_LIMIT,
            "options.shape");
    refuses(CALL(.shape = RJ_DIMS(2, 3, 4), .strides = RJ_DIMS(12, 4, 1)), RJ_ERROR_ARGUMENT,
            "dense");
}

static void bad_strides(void **state) {
    (void)state;
    const rj_list shape = RJ_DIMS(3, 4);
    use(sum, F32(.shape = RJ_DIMS(ANY, ANY), .strides = RJ_DIMS(ANY, 1)));
    accepts(CALL(.shape = shape, .strides = RJ_DIMS(9, 1)));
    refuses(CALL(.shape = shape), RJ_ERROR_ARGUMENT, "options.strides is unset");
    refuses(CALL(.shape = shape, .strides = RJ_DIMS(9)), RJ_ERROR_ARGUMENT, "compiled for (?, 1)");
    refuses(CALL(.shape = shape, .strides = RJ_DIMS(9, 2)), RJ_ERROR_ARGUMENT, "compiled for");
    refuses(CALL(.shape = shape, .strides = RJ_DIMS(BIG(60), 1)), RJ_ERROR_LIMIT, "overflows");
    refuses(CALL(.shape = shape, .strides = RJ_DIMS(-BIG(60), 1)), RJ_ERROR_LIMIT, "overflows");
    refuses(CALL(.shape = shape, .strides = RJ_DIMS(INT64_MIN, 1)), RJ_ERROR_LIMIT, "overflows");
}

static void copies_that_are_too_large(void **state) {
    (void)state;
    use(RJ_OP(.kind = RJ_TILE, .multiples = RJ_DIMS(4)), F32(.shape = RJ_DIMS(ANY)));
    accepts(CALL(.shape = RJ_DIMS(3)));
    refuses(CALL(.shape = RJ_DIMS(BIG(47))), RJ_ERROR_LIMIT, "more elements");
    use(RJ_OP(.kind = RJ_BROADCAST, .shape = RJ_DIMS(ANY, 3)), F32(.shape = RJ_DIMS(3)));
    accepts(CALL(.shape = RJ_DIMS(2, 3)));
    refuses(CALL(.shape = RJ_DIMS(3)), RJ_ERROR_ARGUMENT, "compiled for (?, 3)");
    refuses(CALL(.shape = RJ_DIMS(BIG(47), 3)), RJ_ERROR_LIMIT, "more elements");
}

static void results_that_do_not_exist(void **state) {
    (void)state;
    const rj_tensor input = F32(.shape = RJ_DIMS(2, ANY));
    use(ROWS(OF(RJ_ARGMAX), .index_dtype = RJ_I8), input);
    accepts(CALL(.shape = RJ_DIMS(2, 128)));
    refuses(CALL(.shape = RJ_DIMS(2, 129)), RJ_ERROR_TYPE, "i8 cannot hold the index");
    use(ROWS(OF(RJ_COUNT_NONZERO), .index_dtype = RJ_I8), input);
    accepts(CALL(.shape = RJ_DIMS(2, 127)));
    refuses(CALL(.shape = RJ_DIMS(2, 128)), RJ_ERROR_TYPE, "i8 cannot hold");
    use(ROWS(OF(RJ_MIN)), input);
    accepts(CALL(.shape = RJ_DIMS(2, 1)));
    refuses(CALL(.shape = RJ_DIMS(2, 0)), RJ_ERROR_ARGUMENT, "min of an empty slice");
}

static void an_exact_kernel_takes_no_shape(void **state) {
    (void)state;
    assert_int_equal(compile(sum, F32(.shape = RJ_DIMS(2, 3)), RJ_OPTIONS(.cpu = NULL)), RJ_OK);
    assert_null(rj_kernel_flexible_function(kernel));
    accepts(CALL(.threads = 1));
    refuses(CALL(.shape = RJ_DIMS(2, 3)), RJ_ERROR_ARGUMENT, "options.shape is set");
    refuses(CALL(.strides = RJ_DIMS(3, 1)), RJ_ERROR_ARGUMENT, "options.strides is set");
}

static rj_tensor of_rank(int rank) {
    rj_tensor input = F32(.shape = {.set = true, .count = rank});
    for (int a = 0; a < rank; a++)
        input.shape.at[a] = ANY;
    return input;
}

static void bad_requests(void **state) {
    (void)state;
    expect_refusal(compile(sum, of_rank(1), RJ_OPTIONS(.flexible = true, .candidate = 1)),
                   RJ_ERROR_ARGUMENT, "candidate");
    expect_refusal(compile(sum, of_rank(1), RJ_OPTIONS(.flexible = false)), RJ_ERROR_ARGUMENT,
                   "unknown");
    expect_refusal(
        compile(sum, of_rank(2), RJ_OPTIONS(.flexible = true, .out_strides = RJ_DIMS(2))),
        RJ_ERROR_ARGUMENT, "out_strides");
    expect_refusal(compile(sum, F32(.shape = RJ_DIMS(ANY, BIG(37))), flexible), RJ_ERROR_LIMIT,
                   "known extents");
    expect_refusal(
        compile(sum, F32(.shape = RJ_DIMS(ANY, 3), .strides = RJ_DIMS(-BIG(46), 1)), flexible),
        RJ_ERROR_LIMIT, "known strides of the data");
    use(sum, F32(.shape = RJ_DIMS(ANY, 3), .strides = RJ_DIMS(-BIG(44), 1)));

    use(sum, of_rank(RJ_MAX_FLEXIBLE_RANK));
    assert_null(rj_kernel_function(kernel));
    expect_refusal(compile(sum, of_rank(RJ_MAX_FLEXIBLE_RANK + 1), flexible), RJ_ERROR_LIMIT,
                   "up to 16");
    const rj_op tile = RJ_OP(.kind = RJ_TILE, .multiples = RJ_DIMS(2, 2, 2, 2, 2, 2, 2, 2));
    expect_refusal(compile(tile, of_rank(9), flexible), RJ_ERROR_LIMIT, "counts twice");
    assert_null(kernel);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bad_extents),
        cmocka_unit_test(bad_strides),
        cmocka_unit_test(copies_that_are_too_large),
        cmocka_unit_test(results_that_do_not_exist),
        cmocka_unit_test(an_exact_kernel_takes_no_shape),
        cmocka_unit_test(bad_requests),
    };
    if (rj_context_create(NULL, &context) != RJ_OK)
        return 1;
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    rj_kernel_release(kernel);
    rj_context_destroy(context);
    return failures;
}
