/* Far more kernels than the cache holds. The long run is 50,000 through the default cache. */
#include "tests/runtime/footprint.h"
#include "tests/runtime/sums.h"
#include "tests/support/sweep.h"

enum { MOST_KERNELS = 50000, HELD = 16, CHECKPOINTS = 5, LONGEST = 3 };

/* Over the whole run. A leak of one smallest block for each kernel exceeds it in either run. */
enum { HEAP_SLACK_PER_KERNEL = 16 };

static int32_t ramp[LONGEST * MOST_KERNELS];

/* Sums of two or three strided elements compile fastest, and no two have the same plan. */
static int length_of(int number) {
    return 2 + number % (LONGEST - 1);
}

static int stride_of(int number) {
    return 100 + number;
}

static rj_kernel *compile_number(rj_context *context, int number) {
    const rj_tensor input = RJ_TENSOR(.dtype = RJ_I32, .shape = RJ_DIMS(length_of(number)),
                                      .strides = RJ_DIMS(stride_of(number)));
    rj_kernel *kernel;
    expect_ok(rj_compile(context, &RJ_OP(OF(RJ_SUM)), &input, 1, NULL, &kernel));
    return kernel;
}

static void expect_its_sum(const rj_kernel *kernel, int number) {
    const int length = length_of(number);
    int64_t sum = 0;
    rj_kernel_function(kernel)((const void *[]){ramp}, (void *[]){&sum});
    assert_int_equal(sum, stride_of(number) * length * (length - 1) / 2);
}

static void use_numbers(rj_context *context, int begin, int end) {
    for (int number = begin; number < end; number++) {
        rj_kernel *kernel = compile_number(context, number);
        expect_its_sum(kernel, number);
        rj_kernel_release(kernel);
    }
}

static footprint checkpoint(int kernels) {
    const footprint now = measure_footprint();
    print_message("%5d kernels: heap %zu KiB, resident %zu KiB, code %zu KiB, %zu mappings\n",
                  kernels, now.heap >> 10, now.resident >> 10, now.code >> 10, now.mappings);
    return now;
}

static void a_full_cache_stops_growing(void **state) {
    (void)state;
    const int total = full_run() ? MOST_KERNELS : 600;
    const int step = total / CHECKPOINTS;
    for (int i = 0; i < COUNT_OF(ramp); i++)
        ramp[i] = i;
    const size_t code_at_first = measure_footprint().code;
    rj_context *context = bounded_context(full_run() ? 0 : 16, 0);
    rj_kernel *held[HELD];
    for (int number = 0; number < HELD; number++)
        held[number] = compile_number(context, number);

    use_numbers(context, HELD, step);
    const footprint full = checkpoint(step);
    for (int done = step; done < total; done += step) {
        use_numbers(context, done, done + step);
        const footprint now = checkpoint(done + step);
        assert_int_equal(now.code, full.code);
        assert_in_range(now.heap, 0, full.heap + (size_t)total * HEAP_SLACK_PER_KERNEL);
        if (!IS_SANITIZED) {
            assert_in_range(now.mappings, 0, full.mappings + 16);
            assert_in_range(now.resident, 0, full.resident + full.resident / 20);
        }
    }

    const rj_cache_info info = cache_info(context);
    assert_int_equal(info.misses, total);
    assert_int_equal(info.evictions, total - info.max_kernels);
    rj_context_destroy(context);
    for (int number = 0; number < HELD; number++) {
        expect_its_sum(held[number], number);
        rj_kernel_release(held[number]);
    }
    assert_true(full.code > code_at_first);
    assert_int_equal(measure_footprint().code, code_at_first);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_full_cache_stops_growing)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
