/* Small integer arithmetic: bounds, division that rounds up, and powers of two. */
#ifndef RJ_SHAPE_BASE_ARITH_H
#define RJ_SHAPE_BASE_ARITH_H

#include <stdint.h>

static inline int64_t rj_min(int64_t a, int64_t b) {
    return a < b ? a : b;
}

static inline int64_t rj_max(int64_t a, int64_t b) {
    return a > b ? a : b;
}

static inline int64_t rj_clamp(int64_t value, int64_t low, int64_t high) {
    return rj_max(low, rj_min(value, high));
}

/* Not (a + b - 1) / b, which would overflow when `b` is a stride near INT64_MAX. */
static inline int64_t rj_ceil_div(int64_t a, int64_t b) {
    return a / b + (a % b > 0);
}

/* These take a positive value. */
static inline int rj_floor_log2(int64_t value) {
    return 63 - __builtin_clzll((uint64_t)value);
}

static inline int rj_ceil_log2(int64_t value) {
    return value == 1 ? 0 : rj_floor_log2(value - 1) + 1;
}

static inline int64_t rj_floor_pow2(int64_t value) {
    return INT64_C(1) << rj_floor_log2(value);
}

static inline int64_t rj_ceil_pow2(int64_t value) {
    return INT64_C(1) << rj_ceil_log2(value);
}

#endif
