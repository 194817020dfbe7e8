#include "tests/runtime/sums.h"

/* Uses the kernel once, and tells whether it came from the cache. */
static bool hits(rj_context *context, int length) {
    const uint64_t before = cache_info(context).hits;
    rj_kernel *kernel = compile_sum(context, length);
    assert_true(sum_is_right(kernel, length));
    rj_kernel_release(kernel);
    return cache_info(context).hits > before;
}

static size_t bytes_of(int length) {
    rj_context *context = bounded_context(0, 0);
    assert_false(hits(context, length));
    const size_t bytes = cache_info(context).bytes;
    rj_context_destroy(context);
    assert_true(bytes > 0);
    return bytes;
}

static void a_new_cache_is_empty_and_bounded(void **state) {
    (void)state;
    rj_context *context;
    expect_ok(rj_context_create(NULL, &context));
    const rj_cache_info info = cache_info(context);
    const rj_cache_info expected =
        RJ_SIZED(rj_cache_info, .max_kernels = 4096, .max_bytes = 64 << 20);
    assert_memory_equal(&info, &expected, sizeof info);
    rj_context_destroy(context);
}

static void counters_follow_hits_and_misses(void **state) {
    (void)state;
    rj_context *context = bounded_context(0, 0);
    assert_false(hits(context, 5));
    assert_false(hits(context, 6));
    for (int i = 0; i < 3; i++)
        assert_true(hits(context, 5));
    assert_null(compile_sum(context, -1));

    const rj_cache_info info = cache_info(context);
    assert_int_equal(info.hits, 3);
    assert_int_equal(info.misses, 2);
    assert_int_equal(info.evictions, 0);
    assert_int_equal(info.kernels, 2);
    assert_int_equal(info.bytes, bytes_of(5) + bytes_of(6));
    rj_context_destroy(context);
}

static void equal_work_shares_a_kernel(void **state) {
    (void)state;
    rj_context *context = bounded_context(0, 0);
    rj_kernel *flat = compile_sum(context, 12);
    rj_kernel *folded;
    expect_ok(rj_compile(context, &RJ_OP(OF(RJ_SUM), .axes = RJ_AXES(2, 0)),
                         &INPUT(RJ_F32, 3, 1, 4), 1, &RJ_OPTIONS(.cpu = "native"), &folded));
    assert_ptr_equal(folded, flat);
    rj_kernel_release(flat);
    rj_kernel_release(folded);
    rj_context_destroy(context);
}

static void each_cpu_gets_its_own_kernel(void **state) {
    (void)state;
    rj_context *context = bounded_context(0, 0);
    const char *cpus[] = {"x86-64", "haswell"};
    uint64_t hashes[2];
    for (int i = 0; i < 2; i++) {
        rj_kernel *kernel;
        expect_ok(rj_compile(context, &RJ_OP(OF(RJ_SUM)), &INPUT(RJ_F32, 40), 1,
                             &RJ_OPTIONS(.cpu = cpus[i]), &kernel));
        assert_true(sum_is_right(kernel, 40));
        hashes[i] = rj_kernel_hash(kernel);
        rj_kernel_release(kernel);
    }
    assert_int_not_equal(hashes[0], hashes[1]);
    assert_int_equal(cache_info(context).kernels, 2);
    rj_context_destroy(context);
}

static void the_least_recently_used_goes_first(void **state) {
    (void)state;
    rj_context *context = bounded_context(2, 0);
    assert_false(hits(context, 2));
    assert_false(hits(context, 3));
    assert_true(hits(context, 2));
    assert_false(hits(context, 4));
    assert_true(hits(context, 2));
    assert_false(hits(context, 3));
    assert_int_equal(cache_info(context).kernels, 2);
    assert_int_equal(cache_info(context).evictions, 2);
    rj_context_destroy(context);
}

static void the_bound_in_bytes_is_exact(void **state) {
    (void)state;
    const size_t both = bytes_of(2) + bytes_of(3);
    for (size_t lacking = 0; lacking <= 1; lacking++) {
        rj_context *context = bounded_context(0, both - lacking);
        assert_false(hits(context, 2));
        assert_false(hits(context, 3));
        assert_int_equal(cache_info(context).evictions, lacking);
        assert_int_equal(cache_info(context).bytes, lacking ? bytes_of(3) : both);
        assert_true(hits(context, 3));
        rj_context_destroy(context);
    }
}

static void a_kernel_too_large_to_keep_still_works(void **state) {
    (void)state;
    rj_context *context = bounded_context(0, 1);
    assert_false(hits(context, 9));
    assert_false(hits(context, 9));
    assert_int_equal(cache_info(context).kernels, 0);
    assert_int_equal(cache_info(context).bytes, 0);
    rj_context_destroy(context);
}

static void handles_outlive_eviction_and_the_context(void **state) {
    (void)state;
    rj_context *context = bounded_context(1, 0);
    rj_kernel *evicted = compile_sum(context, 7);
    rj_kernel *cached = compile_sum(context, 8);
    assert_int_equal(cache_info(context).evictions, 1);
    assert_true(sum_is_right(evicted, 7));

    rj_kernel *again = compile_sum(context, 7); /* the same symbols, linked a second time */
    assert_ptr_not_equal(again, evicted);
    rj_context_destroy(context);
    assert_true(sum_is_right(again, 7));
    rj_kernel_release(again);
    assert_true(sum_is_right(cached, 8));
    rj_kernel_release(cached);

    assert_ptr_equal(rj_kernel_retain(evicted), evicted);
    rj_kernel_release(evicted);
    assert_true(sum_is_right(evicted, 7));
    assert_non_null(strstr(rj_kernel_name(evicted), "rj_sum_f32_"));
    assert_true(rj_kernel_code_size(evicted) > 0);
    rj_kernel_release(evicted);
}

static void bad_arguments(void **state) {
    (void)state;
    const rj_op op = RJ_OP(OF(RJ_SUM));
    const rj_tensor x = INPUT(RJ_F32, 3);
    rj_context *context;
    expect_refusal(rj_context_create(NULL, NULL), RJ_ERROR_ARGUMENT, "context is NULL");
    expect_refusal(rj_context_create(&(rj_context_options){0}, &context), RJ_ERROR_ARGUMENT,
                   "options has size 0");
    assert_null(context);

    context = bounded_context(0, 0);
    rj_kernel *kernel;
    expect_refusal(rj_context_cache_info(context, NULL), RJ_ERROR_ARGUMENT, "info is NULL");
    expect_refusal(rj_compile(NULL, &op, &x, 1, NULL, &kernel), RJ_ERROR_ARGUMENT,
                   "context is NULL");
    expect_refusal(rj_compile(context, &op, &x, 1, NULL, NULL), RJ_ERROR_ARGUMENT,
                   "kernel is NULL");
    expect_refusal(rj_compile(context, &op, &x, 1, &(rj_options){0}, &kernel), RJ_ERROR_ARGUMENT,
                   "options has size 0");
    expect_refusal(rj_compile(context, &op, &x, 1, &RJ_OPTIONS(.cpu = "z80"), &kernel),
                   RJ_ERROR_TARGET, "z80");
    assert_null(kernel);
    assert_int_equal(cache_info(context).misses, 0);
    rj_context_destroy(context);

    char *text;
    expect_refusal(rj_dump(&op, &x, 1, NULL, (rj_stage)99, &text, NULL), RJ_ERROR_ARGUMENT,
                   "stage is 99");
    expect_refusal(rj_dump(&op, &x, 1, NULL, RJ_STAGE_IR, NULL, NULL), RJ_ERROR_ARGUMENT,
                   "data is NULL");
}

static void null_handles_are_harmless(void **state) {
    (void)state;
    rj_context_destroy(NULL);
    rj_kernel_release(NULL);
    assert_null(rj_kernel_retain(NULL));
    assert_true(rj_kernel_function(NULL) == NULL);
    assert_null(rj_kernel_name(NULL));
    assert_null(rj_kernel_form(NULL));
    assert_int_equal(rj_kernel_scratch_size(NULL), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_new_cache_is_empty_and_bounded),
        cmocka_unit_test(counters_follow_hits_and_misses),
        cmocka_unit_test(equal_work_shares_a_kernel),
        cmocka_unit_test(each_cpu_gets_its_own_kernel),
        cmocka_unit_test(the_least_recently_used_goes_first),
        cmocka_unit_test(the_bound_in_bytes_is_exact),
        cmocka_unit_test(a_kernel_too_large_to_keep_still_works),
        cmocka_unit_test(handles_outlive_eviction_and_the_context),
        cmocka_unit_test(bad_arguments),
        cmocka_unit_test(null_handles_are_harmless),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
