/* Converts f16 and bf16, in integer and f32 arithmetic where the target has no instruction. */
#include "jit/ir/half.h"

#include "jit/ir/vector.h"

enum {
    F32_EXPONENT = 0x7f800000,
    F16_FRACTION_BITS = 10,
    F16_DROPPED_BITS = 13, /* of an f32's fraction */
    F16_SIGN = 0x8000,
    F16_NAN = 0x7e00,
    BF16_NAN = 0x7fc0
};

static ir_type half_like(ir_builder *b, ir_value model) {
    return ir_type_like(model, LLVMHalfTypeInContext(b->context));
}

static ir_value in_upper_half(ir_builder *b, ir_value element) {
    return ir_shift_left(b, ir_resize(b, element, 32, false), 16);
}

/* Without the fence, LLVM narrows later comparisons to f16 and takes them lane by lane. */
static ir_value extend_f16(ir_builder *b, ir_value element) {
    /* One lane goes as a scalar, since LLVM's AArch64 back end crashes on a vector of it. */
    ir_type half =
        ir_width(element) == 1 ? LLVMHalfTypeInContext(b->context) : half_like(b, element);
    ir_value single = ir_resize(b, LLVMBuildBitCast(b->builder, element, half, ""), 32, true);
    ir_value fenced = ir_intrinsic(b, "llvm.arithmetic.fence", &single, 1);
    return LLVMBuildBitCast(b->builder, fenced, ir_type_like(element, ir_lane_type(single)), "");
}

ir_value ir_from_f16(ir_builder *b, ir_value element) {
    if (b->tuning->converts_half)
        return extend_f16(b, element);
    ir_value bits = in_upper_half(b, element);
    ir_value sign = ir_and(b, bits, ir_bits_like(bits, INT32_MIN));
    /* With ones above it, the exponent of inf and NaN is that of f32, and survives the scaling. No
     * operand is subnormal, which would be slow. */
    ir_value fields = ir_shift_right(b, bits, 16 - F16_DROPPED_BITS, false);
    ir_value raised = ir_as_float(b, ir_or(b, fields, ir_bits_like(bits, 0x70000000)));
    ir_value normal = ir_mul(b, raised, ir_like(raised, 0x1p-112));
    /* Takes the hidden bit out again; this is the smaller of the two just for a subnormal. */
    ir_value subnormal = ir_sub(b, ir_add(b, normal, normal), ir_like(normal, 0x1p-14));
    return ir_as_float(b, ir_or(b, ir_as_bits(b, ir_min(b, subnormal, normal)), sign));
}

/* A word permute under a mask puts zeros below 16 elements, where widening and shifting take two
 * instructions. */
static ir_value permute_to_upper_halves(ir_builder *b, ir_value elements, int first) {
    enum { WORDS = 32 };
    int picks[WORDS];
    int64_t is_upper[WORDS];
    for (int i = 0; i < WORDS; i++) {
        picks[i] = first + i / 2;
        is_upper[i] = i % 2;
    }
    ir_value zero = ir_like(elements, 0);
    ir_value mask = ir_greater(b, ir_opaque(b, ir_constant_lanes(b, 16, is_upper, WORDS)), zero);
    ir_value words = ir_select(b, mask, ir_pick(b, &elements, picks, WORDS), zero);
    return LLVMBuildBitCast(b->builder, words, LLVMVectorType(ir_float_type(b, 32), WORDS / 2), "");
}

ir_value ir_from_bf16(ir_builder *b, ir_value element) {
    enum { WORDS = 32 };
    if (!b->tuning->has_masks || b->tuning->shuffle_cost[1] > 2 || ir_width(element) != WORDS)
        return ir_as_float(b, in_upper_half(b, element));
    const ir_value halves[] = {permute_to_upper_halves(b, element, 0),
                               permute_to_upper_halves(b, element, WORDS / 2)};
    int picks[WORDS];
    for (int i = 0; i < WORDS; i++)
        picks[i] = i;
    return ir_pick(b, halves, picks, WORDS);
}

/* Adding a power of two whose ulp is that of the f16 does the rounding, and leaves the significand
 * in the low bits of the sum. */
static ir_value f16_of_magnitude(ir_builder *b, ir_value magnitude) {
    ir_value capped = ir_min(b, magnitude, ir_like(magnitude, 0x1p16));
    ir_value bits = ir_as_bits(b, capped);
    ir_value binade = ir_as_float(b, ir_and(b, bits, ir_bits_like(bits, F32_EXPONENT)));
    ir_value rounder = ir_mul(b, ir_max(b, binade, ir_like(binade, 0x1p-14)),
                              ir_like(binade, 1 << F16_DROPPED_BITS));
    ir_value significand = ir_as_bits(b, ir_add(b, capped, rounder));
    /* The least rounder is 1/2. The hidden bit, and any carry, add to the exponent. */
    ir_value exponent =
        ir_sub(b, ir_shift_right(b, ir_as_bits(b, rounder), F16_DROPPED_BITS, false),
               ir_bits_like(bits, 126 << F16_FRACTION_BITS));
    return ir_add(b, exponent, significand);
}

ir_value ir_to_f16(ir_builder *b, ir_value single) {
    if (b->tuning->converts_half)
        return ir_as_bits(b, LLVMBuildFPTrunc(b->builder, single, half_like(b, single), ""));
    ir_value bits = ir_as_bits(b, single);
    ir_value sign = ir_and(b, ir_shift_right(b, bits, 16, false), ir_bits_like(bits, F16_SIGN));
    ir_value number = ir_or(b, f16_of_magnitude(b, ir_abs(b, single)), sign);
    /* A NaN has been capped to inf, and lacks only its quiet bit. */
    ir_value nan =
        ir_and(b, ir_resize(b, ir_is_nan(b, single), 32, true), ir_bits_like(bits, F16_NAN));
    return ir_resize(b, ir_or(b, number, nan), 16, false);
}

static ir_value as_lanes_of(ir_builder *b, ir_value x, int bits) {
    const int width = ir_width(x) * ir_bits(x) / bits;
    return LLVMBuildBitCast(b->builder, x, LLVMVectorType(ir_int_type(b, bits), (unsigned)width),
                            "");
}

static ir_value lanes_from(ir_builder *b, const ir_value *sources, int first, int width) {
    int picks[RJ_MAX_WIDTH];
    for (int i = 0; i < width; i++)
        picks[i] = first + i;
    return ir_pick(b, sources, picks, width);
}

ir_value ir_from_bf16_pairs(ir_builder *b, ir_value elements) {
    ir_value pairs = as_lanes_of(b, elements, 32);
    const ir_value halves[] = {ir_shift_left(b, pairs, 16),
                               ir_and(b, pairs, ir_bits_like(pairs, -0x10000))};
    return ir_as_float(b, lanes_from(b, halves, 0, ir_width(elements)));
}

static ir_value rounded_roughly(ir_builder *b, ir_value single) {
    ir_value bits = ir_as_bits(b, single);
    return ir_add(b, bits, ir_bits_like(bits, 0x8000));
}

ir_value ir_to_bf16_roughly(ir_builder *b, ir_value single) {
    return ir_resize(b, ir_shift_right(b, rounded_roughly(b, single), 16, true), 16, true);
}

ir_value ir_to_bf16_pairs(ir_builder *b, ir_value singles) {
    const int half = ir_width(singles) / 2;
    ir_value rounded = rounded_roughly(b, singles);
    ir_value even = ir_shift_right(b, lanes_from(b, &rounded, 0, half), 16, false);
    ir_value odd = lanes_from(b, &rounded, half, half);
    return as_lanes_of(b, ir_or(b, even, ir_and(b, odd, ir_bits_like(odd, -0x10000))), 16);
}

/* In integers, since the bf16 instructions flush subnormals. */
ir_value ir_to_bf16(ir_builder *b, ir_value single) {
    ir_value bits = ir_as_bits(b, single);
    ir_value odd = ir_and(b, ir_shift_right(b, bits, 16, false), ir_bits_like(bits, 1));
    ir_value rounded = ir_add(b, ir_add(b, bits, ir_bits_like(bits, 0x7fff)), odd);
    rounded = ir_select(b, ir_is_nan(b, single), ir_bits_like(bits, BF16_NAN << 16), rounded);
    return ir_resize(b, ir_shift_right(b, rounded, 16, true), 16, true);
}
