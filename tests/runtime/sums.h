/* Small kernels that differ by one number, for tests of what holds them. */
#ifndef RJ_TESTS_RUNTIME_SUMS_H
#define RJ_TESTS_RUNTIME_SUMS_H

#include "redjit.h"
#include "tests/shape/expect.h"

enum { LONGEST_SUM = 64 };

/* Up to `streams_a_sum`, these assert nothing, so any thread may call them. NULL if the compile
 * fails. */
static inline rj_kernel *compile_sum(rj_context *context, int length) {
    rj_kernel *kernel;
    rj_compile(context, &RJ_OP(OF(RJ_SUM)), &INPUT(RJ_F32, length), 1, NULL, &kernel);
    return kernel;
}

/* The first n add up to n squared. */
static inline void fill_with_odd_numbers(float values[LONGEST_SUM]) {
    for (int i = 0; i < LONGEST_SUM; i++)
        values[i] = (float)(2 * i + 1);
}

static inline bool sum_is_right(const rj_kernel *kernel, int length) {
    if (!kernel)
        return false;
    float values[LONGEST_SUM];
    fill_with_odd_numbers(values);
    float sum = -1;
    rj_kernel_function(kernel)((const void *[]){values}, (void *[]){&sum});
    return sum == (float)(length * length);
}

static inline rj_accumulator *start_sum(rj_context *context) {
    rj_accumulator *accumulator;
    rj_accumulator_create(context, &RJ_OP(OF(RJ_SUM)), &INPUT(RJ_F32, RJ_UNKNOWN), 1, NULL,
                          &accumulator);
    return accumulator;
}

/* Gives the accumulator one batch, destroys it, and tells whether its sum was right. */
static inline bool finish_sum(rj_accumulator *accumulator, int length) {
    float values[LONGEST_SUM];
    fill_with_odd_numbers(values);
    float sum = -1;
    rj_accumulator_update(accumulator, &INPUT(RJ_F32, length), (const void *[]){values}, 1, NULL,
                          NULL);
    rj_accumulator_read(accumulator, (void *[]){&sum}, 1);
    rj_accumulator_destroy(accumulator);
    return sum == (float)(length * length);
}

static inline bool streams_a_sum(rj_context *context, int length) {
    return finish_sum(start_sum(context), length);
}

static inline rj_context *bounded_context(size_t max_kernels, size_t max_bytes) {
    rj_context *context;
    expect_ok(rj_context_create(
        &RJ_CONTEXT_OPTIONS(.max_kernels = max_kernels, .max_bytes = max_bytes), &context));
    return context;
}

static inline rj_cache_info cache_info(rj_context *context) {
    rj_cache_info info = RJ_CACHE_INFO();
    expect_ok(rj_context_cache_info(context, &info));
    return info;
}

#endif
