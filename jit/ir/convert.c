/* Each conversion, from the instructions that the target has. */
#include "jit/ir/convert.h"

#include "jit/ir/half.h"
#include "shape/base/dtype.h"

#include <math.h>

/* A sum with one of these has an ulp of 1, and holds the addend in its low bits, sign and all. */
static const double f32_rounder = 0x1.8p23;
static const double f64_rounder = 0x1.8p52;

ir_type ir_element_type(ir_builder *b, rj_dtype dtype) {
    const int bits = 8 * rj_dtypes[dtype].bytes;
    return rj_dtypes[dtype].is_float && bits > 16 ? ir_float_type(b, bits) : ir_int_type(b, bits);
}

ir_value ir_swap_bytes(ir_builder *b, ir_value element) {
    ir_value bits = ir_as_bits(b, element);
    ir_value swapped = ir_intrinsic(b, "llvm.bswap", &bits, 1);
    return ir_is_float(element) ? ir_as_float(b, swapped) : swapped;
}

ir_value ir_mirror_negatives(ir_builder *b, ir_value bits) {
    ir_value magnitude = ir_opaque(b, ir_bits_like(bits, INT64_MAX >> (64 - ir_bits(bits))));
    return ir_xor(b, bits, ir_and(b, ir_shift_right(b, bits, ir_bits(bits) - 1, true), magnitude));
}

static ir_value to_bool(ir_builder *b, ir_value number) {
    return ir_resize(b, ir_unequal(b, number, ir_like(number, 0)), 8, false);
}

static ir_value unsigned_min(ir_builder *b, ir_value x, int64_t limit) {
    return ir_intrinsic(b, "llvm.umin", (ir_value[]){x, ir_bits_like(x, limit)}, 2);
}

ir_value ir_decode(ir_builder *b, ir_value element, rj_dtype dtype) {
    switch (dtype) {
    case RJ_BOOL:
        return unsigned_min(b, element, 1);
    case RJ_F16:
        return ir_from_f16(b, element);
    case RJ_BF16:
        return ir_from_bf16(b, element);
    default:
        return element;
    }
}

/* To floats */

/* Clears the low `count` bits, and sets the next if any was set. A later rounding that drops at
 * least two more bits then gives what it would have given for `bits` itself. */
static ir_value round_to_odd(ir_builder *b, ir_value bits, int count) {
    ir_value low = ir_bits_like(bits, (INT64_C(1) << count) - 1);
    ir_value carried = ir_add(b, ir_and(b, bits, low), low);
    return ir_and(b, ir_or(b, bits, carried), ir_not(b, low));
}

static ir_value cast_to_float(ir_builder *b, ir_value integer, bool is_signed, int bits) {
    return LLVMBuildCast(b->builder, is_signed ? LLVMSIToFP : LLVMUIToFP, integer,
                         ir_type_like(integer, ir_float_type(b, bits)), "");
}

/* `unit` (word - offset), for a word in the low half of an i64. The word becomes the fraction of
 * an f64 whose ulp is `unit`. */
static ir_value word_to_f64(ir_builder *b, ir_value word, double unit, int64_t offset) {
    ir_type f64 = ir_type_like(word, ir_float_type(b, 64));
    ir_value zero = ir_constant(f64, unit * (0x1p52 + (double)offset));
    return ir_sub(b, ir_as_float(b, ir_xor(b, word, ir_as_bits(b, zero))), zero);
}

void ir_split_long(ir_builder *b, ir_value integer, bool is_signed, ir_value *high, ir_value *low) {
    const int64_t sign_bit = is_signed ? INT64_C(1) << 31 : 0;
    *high = word_to_f64(b, ir_shift_right(b, integer, 32, false), 0x1p32, sign_bit);
    *low = word_to_f64(b, ir_and(b, integer, ir_bits_like(integer, UINT32_MAX)), 1, 0);
}

static ir_value long_to_f64(ir_builder *b, ir_value integer, bool is_signed) {
    if (b->tuning->converts_long || (is_signed && ir_width(integer) == 1))
        return cast_to_float(b, integer, is_signed, 64);
    ir_value high, low;
    ir_split_long(b, integer, is_signed, &high, &low);
    return ir_add(b, high, low);
}

/* An f64 that rounds to any narrower float as the 64-bit integer does. */
static ir_value long_to_odd_f64(ir_builder *b, ir_value integer, bool is_signed) {
    const int64_t limit = INT64_C(1) << 52;
    ir_value moved = is_signed ? ir_add(b, integer, ir_bits_like(integer, limit)) : integer;
    ir_value fits = ir_below(b, moved, ir_bits_like(integer, 2 * limit));
    return long_to_f64(b, ir_select(b, fits, integer, round_to_odd(b, integer, 11)), is_signed);
}

ir_value ir_to_float(ir_builder *b, ir_value number, bool is_signed, int bits) {
    if (ir_is_float(number))
        return ir_resize(b, number, bits, true);
    if (ir_bits(number) < 32)
        return cast_to_float(b, ir_resize(b, number, 32, is_signed), true, bits);
    if (ir_bits(number) == 32)
        return cast_to_float(b, number, is_signed, bits);
    if (bits == 64)
        return long_to_f64(b, number, is_signed);
    /* Only x86 has an instruction that converts and narrows at once. */
    if (b->tuning->converts_long && b->tuning->arch == RJ_ARCH_X86)
        return cast_to_float(b, number, is_signed, 32);
    return ir_resize(b, long_to_odd_f64(b, number, is_signed), 32, true);
}

ir_value ir_small_to_float(ir_builder *b, ir_value integer, int bits) {
    if (ir_bits(integer) < 64)
        return ir_to_float(b, integer, true, bits);
    if (b->tuning->converts_long)
        return ir_resize(b, cast_to_float(b, integer, true, 64), bits, true);
    ir_value zero = ir_constant(ir_type_like(integer, ir_float_type(b, 64)), f64_rounder);
    ir_value sum = ir_as_float(b, ir_add(b, integer, ir_as_bits(b, zero)));
    return ir_resize(b, ir_sub(b, sum, zero), bits, true);
}

/* An f32 that rounds to f16 and bf16 as the number does. 13 digits are two more than f16 has, and
 * few enough that f32 holds them all the way down bf16's subnormals. */
static ir_value to_odd_f32(ir_builder *b, ir_value number, bool is_signed) {
    const bool is_float = ir_is_float(number);
    if (ir_bits(number) <= (is_float ? 32 : 16))
        return ir_to_float(b, number, is_signed, 32);
    ir_value wide = !is_float && ir_bits(number) == 64 ? long_to_odd_f64(b, number, is_signed)
                                                       : ir_to_float(b, number, is_signed, 64);
    return ir_resize(b, ir_as_float(b, round_to_odd(b, ir_as_bits(b, wide), 53 - 13)), 32, true);
}

/* To integers */

ir_value ir_round(ir_builder *b, ir_value real) {
    ir_value rounder = ir_like(real, ir_bits(real) == 32 ? f32_rounder : f64_rounder);
    return ir_sub(b, ir_add(b, real, rounder), rounder);
}

static uint64_t highest(int bits, bool is_signed) {
    return UINT64_MAX >> (64 - bits + is_signed);
}

static ir_value cast_to_integer(ir_builder *b, ir_value real, bool is_signed, int bits) {
    return LLVMBuildCast(b->builder, is_signed ? LLVMFPToSI : LLVMFPToUI, real,
                         ir_type_like(real, ir_int_type(b, bits)), "");
}

/* Of an f64 in [0, 2^64): the nearest multiple of 2^32, then the floor of the rest. */
static ir_value floor_to_long(ir_builder *b, ir_value real) {
    ir_value coarse = ir_like(real, 0x1p84);
    ir_value fine = ir_like(real, f64_rounder);
    ir_value high = ir_add(b, real, coarse);
    ir_value rest = ir_sub(b, real, ir_sub(b, high, coarse));
    ir_value low = ir_add(b, rest, fine);
    ir_value nearest = ir_add(b, ir_shift_left(b, ir_as_bits(b, high), 32),
                              ir_sub(b, ir_as_bits(b, low), ir_as_bits(b, fine)));
    ir_value went_up = ir_less(b, rest, ir_sub(b, low, fine));
    return ir_add(b, nearest, ir_resize(b, went_up, 64, true));
}

/* Of an f64 in the range of the result. */
static ir_value truncate_to_long(ir_builder *b, ir_value real, bool is_signed) {
    if (b->tuning->converts_long || ir_width(real) == 1)
        return cast_to_integer(b, real, is_signed, 64);
    if (!is_signed)
        return floor_to_long(b, real);
    ir_value magnitude = floor_to_long(b, ir_abs(b, real));
    ir_value sign = ir_resize(b, ir_less(b, real, ir_like(real, 0)), 64, true);
    return ir_sub(b, ir_xor(b, magnitude, sign), sign);
}

/* Clamps and then converts, because LLVM takes its own saturating cast lane by lane. */
static ir_value saturate_float(ir_builder *b, ir_value real, int bits, bool is_signed) {
    if (bits >= 32)
        real = ir_resize(b, real, 64, true);
    const double end = ldexp(1, bits - is_signed);
    ir_value zero = ir_like(real, 0);
    ir_value top = ir_like(real, bits == 64 ? nextafter(end, 0) : end - 1);
    ir_value raised =
        is_signed ? ir_max(b, ir_select(b, ir_is_nan(b, real), zero, real), ir_like(real, -end))
                  : ir_max(b, real, zero);
    ir_value clamped = ir_min(b, raised, top);
    if (bits < 64)
        return ir_resize(b, cast_to_integer(b, clamped, is_signed || bits < 32, 32), bits, true);
    /* No f64 is the highest 64-bit integer. */
    ir_value whole = truncate_to_long(b, clamped, is_signed);
    return ir_select(b, ir_greater(b, real, top),
                     ir_bits_like(whole, (int64_t)highest(bits, is_signed)), whole);
}

static ir_value saturate_integer(ir_builder *b, ir_value x, bool from_signed, int bits,
                                 bool to_signed) {
    const uint64_t top = highest(bits, to_signed);
    if (from_signed && (!to_signed || bits < ir_bits(x)))
        x = ir_max(b, x, ir_bits_like(x, to_signed ? -(int64_t)top - 1 : 0));
    if (top < highest(ir_bits(x), from_signed))
        x = from_signed ? ir_min(b, x, ir_bits_like(x, (int64_t)top))
                        : unsigned_min(b, x, (int64_t)top);
    return ir_resize(b, x, bits, from_signed);
}

ir_value ir_encode(ir_builder *b, ir_value number, bool is_signed, rj_dtype dtype) {
    const rj_dtype_row *row = &rj_dtypes[dtype];
    switch (dtype) {
    case RJ_BOOL:
        return to_bool(b, number);
    case RJ_F16:
        return ir_to_f16(b, to_odd_f32(b, number, is_signed));
    case RJ_BF16:
        return ir_to_bf16(b, to_odd_f32(b, number, is_signed));
    case RJ_F32:
    case RJ_F64:
        return ir_to_float(b, number, is_signed, 8 * row->bytes);
    default:
        return ir_is_float(number)
                   ? saturate_float(b, number, 8 * row->bytes, row->is_signed)
                   : saturate_integer(b, number, is_signed, 8 * row->bytes, row->is_signed);
    }
}
