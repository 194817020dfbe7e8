/* Loads and stores one element of any type. */
#include "common/element.h"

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
