/* The element types, described afresh so that the tests do not lean on the library's tables. */
#ifndef RJ_TESTS_ELEMENT_H
#define RJ_TESTS_ELEMENT_H

#include "shape/base/dtype.h"
#include "shape/op/stat.h"

#include <float.h>

/* IEEE binary128: it holds any element exactly, and the square of any without overflow. */
#if LDBL_MANT_DIG == 113
typedef long double quad;
#else
__extension__ typedef __float128 quad;
#endif

_Static_assert(LDBL_MANT_DIG >= 64, "a long double holds any element");

/* Only the numbers come from the library, so that the sweeps take a new type or statistic in. */
enum { DTYPE_COUNT = RJ_DTYPE_END - 1, STAT_COUNT = RJ_STAT_END - 1 };

typedef struct {
    int bytes;
    int precision;    /* bits of a float's significand; 0 for the others */
    int min_exponent; /* of the smallest normal float */
    long double lowest;
    long double highest;
} element_type;

extern const element_type element_types[];

static inline bool is_float(rj_dtype dtype) {
    return element_types[dtype].precision > 0;
}

static inline bool quad_is_nan(quad x) {
    return __builtin_isnan(x);
}

static inline bool quad_is_finite(quad x) {
    return __builtin_isfinite(x);
}

static inline quad quad_abs(quad x) {
    return x < 0 ? -x : x;
}

static inline quad quad_max(quad a, quad b) {
    return a > b ? a : b;
}

/* Good to 2^-63 of the result, even near 1. */
quad quad_log(quad x);

quad element_value(rj_dtype dtype, uint64_t bits);
/* A float rounds to nearest. An integer truncates and saturates, and is 0 for NaN. */
uint64_t element_bits(rj_dtype dtype, quad value);
/* The value after a trip through the type. */
quad element_convert(rj_dtype dtype, quad value);
/* A float type's spacing at a finite value. */
quad element_ulp(rj_dtype dtype, quad value);

uint64_t element_load(rj_dtype dtype, const void *array, int64_t offset);
void element_store(rj_dtype dtype, void *array, int64_t offset, uint64_t bits);

#endif
