#include "tests/support/element.h"

#include <math.h>

const element_type element_types[] = {
    [RJ_BOOL] = {1, 0, 0, 0, 1},
    [RJ_I8] = {1, 0, 0, INT8_MIN, INT8_MAX},
    [RJ_I16] = {2, 0, 0, INT16_MIN, INT16_MAX},
    [RJ_I32] = {4, 0, 0, INT32_MIN, INT32_MAX},
    [RJ_I64] = {8, 0, 0, INT64_MIN, INT64_MAX},
    [RJ_U8] = {1, 0, 0, 0, UINT8_MAX},
    [RJ_U16] = {2, 0, 0, 0, UINT16_MAX},
    [RJ_U32] = {4, 0, 0, 0, UINT32_MAX},
    [RJ_U64] = {8, 0, 0, 0, UINT64_MAX},
    [RJ_F16] = {2, 11, -14, -65504, 65504},
    [RJ_BF16] = {2, 8, -126, -0x1.fep127, 0x1.fep127},
    [RJ_F32] = {4, 24, -126, -FLT_MAX, FLT_MAX},
    [RJ_F64] = {8, 53, -1022, -DBL_MAX, DBL_MAX},
};

_Static_assert(sizeof element_types / sizeof *element_types == DTYPE_COUNT + 1,
               "a new type needs its row here");

quad quad_log(quad x) {
    return x > 0.5 ? log1pl((long double)(x - 1)) : logl((long double)x);
}

enum { HALF_SIGN = 0x8000 };

typedef union {
    float value;
    uint32_t bits;
} f32_bits;

typedef union {
    double value;
    uint64_t bits;
} f64_bits;

static uint64_t half_infinity(const element_type *type) {
    return HALF_SIGN - (1U << (type->precision - 1));
}

static double half_value(const element_type *type, uint64_t bits) {
    const int stored = type->precision - 1;
    const uint64_t magnitude = bits & (HALF_SIGN - 1);
    const int binade = magnitude >> stored ? (int)(magnitude >> stored) - 1 : 0;
    double value = ldexp((double)(magnitude - ((uint64_t)binade << stored)),
                         type->min_exponent + binade - stored);
    if (magnitude >= half_infinity(type))
        value = magnitude == half_infinity(type) ? INFINITY : NAN;
    return bits & HALF_SIGN ? -value : value;
}

static int exponent_of(const element_type *type, long double value) {
    const int exponent = value == 0 ? type->min_exponent : ilogbl(value);
    return exponent < type->min_exponent ? type->min_exponent : exponent;
}

static uint64_t half_bits(const element_type *type, long double value) {
    const uint64_t sign = signbit(value) ? HALF_SIGN : 0;
    const uint64_t infinity = half_infinity(type);
    if (!isfinite(value))
        return isnan(value) ? HALF_SIGN - 1 : sign | infinity;
    const int stored = type->precision - 1;
    const int exponent = exponent_of(type, value);
    const uint64_t magnitude = ((uint64_t)(exponent - type->min_exponent) << stored) +
                               (uint64_t)llrintl(ldexpl(fabsl(value), stored - exponent));
    return sign | (magnitude < infinity ? magnitude : infinity);
}

quad element_value(rj_dtype dtype, uint64_t bits) {
    const element_type *type = &element_types[dtype];
    if (dtype == RJ_F64)
        return (f64_bits){.bits = bits}.value;
    if (dtype == RJ_F32)
        return (f32_bits){.bits = (uint32_t)bits}.value;
    if (is_float(dtype))
        return half_value(type, bits);
    const int spare = 64 - 8 * type->bytes;
    if (type->lowest < 0)
        return (int64_t)(bits << spare) >> spare;
    bits = bits << spare >> spare;
    return dtype == RJ_BOOL ? bits != 0 : bits;
}

uint64_t element_bits(rj_dtype dtype, quad value) {
    const element_type *type = &element_types[dtype];
    if (dtype == RJ_F64)
        return (f64_bits){.value = (double)value}.bits;
    if (dtype == RJ_F32)
        return (f32_bits){.value = (float)value}.bits;
    if (is_float(dtype))
        return half_bits(type, (long double)value);
    if (dtype == RJ_BOOL)
        return value != 0;
    if (quad_is_nan(value))
        return 0;
    if (value < 0)
        return (uint64_t)(int64_t)quad_max(value, type->lowest);
    return (uint64_t)(value < type->highest ? value : type->highest);
}

quad element_convert(rj_dtype dtype, quad value) {
    return element_value(dtype, element_bits(dtype, value));
}

quad element_ulp(rj_dtype dtype, quad value) {
    const element_type *type = &element_types[dtype];
    return ldexpl(1, exponent_of(type, (long double)value) - type->precision + 1);
}

uint64_t element_load(rj_dtype dtype, const void *array, int64_t offset) {
    switch (element_types[dtype].bytes) {
    case 1:
        return ((const uint8_t *)array)[offset];
    case 2:
        return ((const uint16_t *)array)[offset];
    case 4:
        return ((const uint32_t *)array)[offset];
    default:
        return ((const uint64_t *)array)[offset];
    }
}

void element_store(rj_dtype dtype, void *array, int64_t offset, uint64_t bits) {
    switch (element_types[dtype].bytes) {
    case 1:
        ((uint8_t *)array)[offset] = (uint8_t)bits;
        break;
    case 2:
        ((uint16_t *)array)[offset] = (uint16_t)bits;
        break;
    case 4:
        ((uint32_t *)array)[offset] = (uint32_t)bits;
        break;
    default:
        ((uint64_t *)array)[offset] = bits;
    }
}
