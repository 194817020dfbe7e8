/* Loads and stores one element of any type. */
#include "common/element.h"

#include <byteswap.h>
#include <math.h>

typedef union {
    float value;
    uint32_t bits;
} single;

/* An f16's exponent and fraction, moved into an f32's fields, are too small by this factor. */
static const float F16_SCALE = 0x1p112F;
enum { F16_SHIFT = 13, F16_SIGN = 0x8000, F16_INFINITY = 0x7c00, F16_NAN = 0x7e00 };

element_type element_type_of(rj_dtype dtype) {
    static const element_type types[] = {
        [RJ_BOOL] = {'b', 0, 0},  [RJ_I8] = {'i', 0, 0},   [RJ_I16] = {'i', 0, 0},
        [RJ_I32] = {'i', 0, 0},   [RJ_I64] = {'i', 0, 0},  [RJ_U8] = {'u', 0, 0},
        [RJ_U16] = {'u', 0, 0},   [RJ_U32] = {'u', 0, 0},  [RJ_U64] = {'u', 0, 0},
        [RJ_F16] = {'f', 11, 5},  [RJ_BF16] = {'V', 8, 8}, [RJ_F32] = {'f', 24, 8},
        [RJ_F64] = {'f', 53, 11},
    };
    return types[dtype];
}

long double element_least(rj_dtype dtype) {
    return element_type_of(dtype).kind == 'i' ? -ldexpl(1, 8 * rj_dtype_size(dtype) - 1) : 0;
}

long double element_most(rj_dtype dtype) {
    return dtype == RJ_BOOL ? 1 : element_least(dtype) + (ldexpl(1, 8 * rj_dtype_size(dtype)) - 1);
}

uint64_t low_bits(long double value) {
    if (value >= INT64_MIN && value < 0)
        return (uint64_t)(int64_t)value;
    return value >= 0 && value <= UINT64_MAX ? (uint64_t)value : 0;
}

static float from_f16(uint32_t bits) {
    const uint32_t magnitude = bits & ~F16_SIGN;
    single wide = {.bits = magnitude << F16_SHIFT};
    wide.value = magnitude < F16_INFINITY    ? wide.value * F16_SCALE
                 : magnitude == F16_INFINITY ? INFINITY
                                             : NAN;
    wide.bits |= (bits & F16_SIGN) << 16;
    return wide.value;
}

static uint16_t to_f16(float value) {
    if (isnan(value))
        return F16_NAN;
    return (signbit(value) ? F16_SIGN : 0) | (single){fabsf(value) / F16_SCALE}.bits >> F16_SHIFT;
}

long double element_load(rj_dtype dtype, const void *array, int64_t index) {
    switch (dtype) {
    case RJ_BOOL:
        return ((const uint8_t *)array)[index] != 0;
    case RJ_I8:
        return ((const int8_t *)array)[index];
    case RJ_I16:
        return ((const int16_t *)array)[index];
    case RJ_I32:
        return ((const int32_t *)array)[index];
    case RJ_I64:
        return ((const int64_t *)array)[index];
    case RJ_U8:
        return ((const uint8_t *)array)[index];
    case RJ_U16:
        return ((const uint16_t *)array)[index];
    case RJ_U32:
        return ((const uint32_t *)array)[index];
    case RJ_U64:
        return ((const uint64_t *)array)[index];
    case RJ_F16:
        return from_f16(((const uint16_t *)array)[index]);
    case RJ_BF16:
        return (single){.bits = (uint32_t)((const uint16_t *)array)[index] << 16}.value;
    case RJ_F32:
        return ((const float *)array)[index];
    default:
        return ((const double *)array)[index];
    }
}

long double element_load_swapped(rj_dtype dtype, const void *array, int64_t index) {
    const size_t size = rj_dtype_size(dtype);
    const unsigned char *stored = (const unsigned char *)array + index * (int64_t)size;
    union {
        unsigned char bytes[sizeof(uint64_t)];
        uint16_t half;
        uint32_t word;
        uint64_t whole;
        float single;
        double wide;
    } native = {{0}};
    for (size_t i = 0; i < size; i++)
        native.bytes[i] = stored[size - 1 - i];
    return element_load(dtype, &native, 0);
}

void element_store(rj_dtype dtype, void *array, int64_t index, double value) {
    switch (dtype) {
    case RJ_BOOL:
        ((uint8_t *)array)[index] = value != 0;
        break;
    case RJ_I8:
    case RJ_U8:
        ((uint8_t *)array)[index] = (int64_t)value;
        break;
    case RJ_I16:
    case RJ_U16:
        ((uint16_t *)array)[index] = (int64_t)value;
        break;
    case RJ_I32:
    case RJ_U32:
        ((uint32_t *)array)[index] = (int64_t)value;
        break;
    case RJ_I64:
    case RJ_U64:
        ((uint64_t *)array)[index] = (int64_t)value;
        break;
    case RJ_F16:
        ((uint16_t *)array)[index] = to_f16((float)value);
        break;
    case RJ_BF16:
        ((uint16_t *)array)[index] = (single){(float)value}.bits >> 16;
        break;
    case RJ_F32:
        ((float *)array)[index] = (float)value;
        break;
    default:
        ((double *)array)[index] = value;
    }
}

void swap_bytes(rj_dtype dtype, void *array, int64_t count) {
    const size_t size = rj_dtype_size(dtype);
    for (uint16_t *at = array; size == sizeof *at && at < (uint16_t *)array + count; at++)
        *at = bswap_16(*at);
    for (uint32_t *at = array; size == sizeof *at && at < (uint32_t *)array + count; at++)
        *at = bswap_32(*at);
    for (uint64_t *at = array; size == sizeof *at && at < (uint64_t *)array + count; at++)
        *at = bswap_64(*at);
}
