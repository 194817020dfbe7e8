/* Each polynomial is a minimax fit, by the Remez exchange in 200-bit arithmetic, weighted to level
 * the relative error of the function that it serves. Its comment gives that error. */
#include "jit/ir/elementary.h"

#include <math.h>

typedef struct {
    int count;
    double coefficients[11]; /* the constant first */
} polynomial;

/* (2^f - 1) / f for |f| <= 0.5003: 2^-13.2, 2^-23.0 and 2^-55.0 of 2^f. */
static const polynomial exp2_slope_coarse = {3, {0x1.62f604p-1, 0x1.f00d50p-3, 0x1.c2a118p-5}};
static const polynomial exp2_slope_f32 = {
    5, {0x1.62e42ap-1, 0x1.ebf9bap-3, 0x1.c6b756p-5, 0x1.3ceaf6p-7, 0x1.5bb9a2p-10}};
static const polynomial exp2_slope_f64 = {
    11,
    {0x1.62e42fefa39efp-1, 0x1.ebfbdff82c5a4p-3, 0x1.c6b08d7049fe7p-5, 0x1.3b2ab6fba00cdp-7,
     0x1.5d87fe78cd93bp-10, 0x1.4309130ee98fbp-13, 0x1.ffcbfba8feaccp-17, 0x1.62bfc7701feb1p-20,
     0x1.b5267d7e01f12p-24, 0x1.e61ba263eddc7p-28, 0x1.e79b6d42dc512p-32}};

/* (exp(r) - 1 - r) / r^2 for |r| <= 0.3467: 2^-55.6 of exp(r) - 1. */
static const polynomial exp_tail = {
    10,
    {0x1.0000000000005p-1, 0x1.5555555555539p-3, 0x1.555555555229dp-5, 0x1.1111111118fedp-7,
     0x1.6c16c17ee3011p-10, 0x1.a01a01750476ep-13, 0x1.a019a7579a379p-16, 0x1.71de8818a6d4dp-19,
     0x1.28a1f8e255646p-22, 0x1.ae6bae5c8b5e7p-26}};

/* (2 atanh(q / 2) - q) / q^3 in powers of q^2 <= 0.1611: 2^-28.3 and 2^-62.6 of the atanh. */
static const polynomial log_tail_short = {
    3, {0x1.5555b5291743dp-4, 0x1.9929b12862b5dp-7, 0x1.370230e95a889p-9}};
static const polynomial log_tail_long = {
    8,
    {0x1.555555555554fp-4, 0x1.999999999c2c6p-7, 0x1.24924921d1185p-9, 0x1.c71c74a06b534p-12,
     0x1.745c4703240dfp-14, 0x1.3b363ced1967bp-16, 0x1.0dc3832db5fd5p-18, 0x1.1bb7c5f79a568p-20}};

/* (log(1 + f) - f) / f^2 for 1 + f within a factor of sqrt(2) of 1, by interpolation at Chebyshev's
 * nodes: 2^-13.2 of the log. */
static const polynomial log_tail_coarse = {
    4, {-0x1.ffc556p-2, 0x1.574eccp-2, -0x1.11574ap-2, 0x1.6d8c1ap-3}};

typedef struct {
    int fraction_bits;
    int exponent_bias;
} float_format;

static const float_format f32 = {23, 127};
static const float_format f64 = {52, 1023};

/* The first is so short that its product with any exponent is exact. */
static const double ln2_high = 0x1.62e42fefa4p-1;
static const double ln2_low = -0x1.8432a1b0e2634p-43;

static ir_value evaluate(ir_builder *b, const polynomial *p, ir_value x) {
    ir_value sum = ir_like(x, p->coefficients[p->count - 1]);
    for (int i = p->count - 2; i >= 0; i--)
        sum = ir_mul_add(b, sum, x, ir_like(x, p->coefficients[i]));
    return sum;
}

/* Error-free sums and products */

ir_pair ir_two_sum(ir_builder *b, ir_value x, ir_value y) {
    ir_value sum = ir_add(b, x, y);
    ir_value y_taken = ir_sub(b, sum, x);
    ir_value x_left = ir_sub(b, x, ir_sub(b, sum, y_taken));
    return (ir_pair){sum, ir_add(b, x_left, ir_sub(b, y, y_taken))};
}

ir_pair ir_add_to_pair(ir_builder *b, ir_pair x, ir_value y) {
    const ir_pair sum = ir_two_sum(b, x.high, y);
    return (ir_pair){sum.high, ir_add(b, x.low, sum.low)};
}

ir_pair ir_add_pairs(ir_builder *b, ir_pair x, ir_pair y) {
    const ir_pair sum = ir_add_to_pair(b, x, y.high);
    return (ir_pair){sum.high, ir_add(b, sum.low, y.low)};
}

/* Veltkamp's split, into halves of 26 digits. */
static ir_pair halves(ir_builder *b, ir_value x) {
    ir_value scaled = ir_mul(b, x, ir_like(x, 0x1p27 + 1));
    ir_value high = ir_sub(b, scaled, ir_sub(b, scaled, x));
    return (ir_pair){high, ir_sub(b, x, high)};
}

ir_pair ir_two_product(ir_builder *b, ir_value x, ir_value y) {
    ir_value product = ir_mul(b, x, y);
    ir_value error = ir_neg(b, product);
    if (b->tuning->has_fma)
        return (ir_pair){product, ir_mul_add(b, x, y, error)};
    const ir_pair u = halves(b, x);
    const ir_pair v = halves(b, y);
    error = ir_mul_add(b, u.high, v.high, error);
    error = ir_mul_add(b, u.high, v.low, error);
    error = ir_mul_add(b, u.low, v.high, error);
    return (ir_pair){product, ir_mul_add(b, u.low, v.low, error)};
}

ir_value ir_times_power_of_two(ir_builder *b, ir_value x, ir_value exponent, int steps) {
    enum { FRACTION_BITS = 52, BIAS = 1023 };
    for (int i = 0; i < steps; i++) {
        ir_value part =
            ir_min(b, ir_max(b, exponent, ir_like(exponent, 1 - BIAS)), ir_like(exponent, BIAS));
        ir_value field = ir_add(b, part, ir_like(part, BIAS));
        x = ir_mul(b, x, ir_as_float(b, ir_shift_left(b, field, FRACTION_BITS)));
        exponent = ir_sub(b, exponent, part);
    }
    return x;
}

ir_value ir_exponent_of(ir_builder *b, ir_value x) {
    enum { FRACTION_BITS = 52, BIAS = 1023 };
    ir_value field = ir_shift_right(b, ir_as_bits(b, x), FRACTION_BITS, false);
    return ir_sub(b, field, ir_like(field, BIAS));
}

ir_value ir_pair_less(ir_builder *b, ir_pair x, ir_pair y) {
    return ir_or(b, ir_less(b, x.high, y.high),
                 ir_and(b, ir_equal(b, x.high, y.high), ir_less(b, x.low, y.low)));
}

/* exp */

/* The whole number n nearest to x times a rate, which for exp is 1 / ln 2. */
typedef struct {
    ir_value n;
    ir_value exponent; /* an integer whose low bits are n + offset */
} exp_argument;

static exp_argument reduce_for_exp(ir_builder *b, const float_format *format, ir_value x,
                                   ir_value rate, int offset) {
    /* A sum with this has an ulp of 1. */
    ir_value rounder = ir_like(x, ldexp(1.5, format->fraction_bits) + offset);
    ir_value sum = ir_mul_add(b, x, rate, rounder);
    return (exp_argument){ir_sub(b, sum, rounder), ir_as_bits(b, sum)};
}

static ir_value power_of_two(ir_builder *b, const float_format *format, ir_value biased_exponent) {
    return ir_as_float(b, ir_shift_left(b, biased_exponent, format->fraction_bits));
}

static const float_format *format_of(ir_value x) {
    return ir_bits(x) == 32 ? &f32 : &f64;
}

/* 2^(n + f), for the argument's n. */
static ir_exp_factors exp2_factors(ir_builder *b, exp_argument argument, ir_value f, int digits) {
    const polynomial *slope = digits <= 13   ? &exp2_slope_coarse
                              : digits <= 24 ? &exp2_slope_f32
                                             : &exp2_slope_f64;
    return (ir_exp_factors){ir_mul_add(b, evaluate(b, slope, f), f, ir_like(f, 1)),
                            power_of_two(b, format_of(f), argument.exponent)};
}

ir_exp_factors ir_exp_scaled(ir_builder *b, ir_value x, int bias, int digits) {
    const float_format *format = format_of(x);
    ir_value rate = ir_like(x, M_LOG2E);
    const exp_argument argument = reduce_for_exp(b, format, x, rate, format->exponent_bias + bias);
    return exp2_factors(b, argument, ir_mul_add(b, x, rate, ir_neg(b, argument.n)), digits);
}

/* With half of its digits, so that a product of two is exact. Unlike a split by Veltkamp's method,
 * it cannot overflow. */
static ir_value truncated(ir_builder *b, ir_value x) {
    ir_value bits = ir_as_bits(b, x);
    const int dropped = format_of(x)->fraction_bits / 2 + 1;
    return ir_as_float(b, ir_and(b, bits, ir_bits_like(bits, -(INT64_C(1) << dropped))));
}

ir_exp_factors ir_exp2_of_product(ir_builder *b, ir_value x, ir_pair rate, int bias, int digits) {
    const float_format *format = format_of(x);
    const exp_argument argument =
        reduce_for_exp(b, format, x, rate.high, format->exponent_bias + bias);
    ir_value less_n = ir_neg(b, argument.n);
    if (digits <= 13)
        return exp2_factors(b, argument, ir_mul_add(b, x, rate.high, less_n), digits);
    if (b->tuning->has_fma)
        return exp2_factors(
            b, argument, ir_mul_add(b, x, rate.low, ir_mul_add(b, x, rate.high, less_n)), digits);
    ir_value short_x = truncated(b, x);
    ir_value short_rate = truncated(b, rate.high);
    ir_value rest = ir_mul(b, x, ir_add(b, ir_sub(b, rate.high, short_rate), rate.low));
    rest = ir_mul_add(b, ir_sub(b, x, short_x), short_rate, rest);
    return exp2_factors(b, argument, ir_add(b, ir_mul_add(b, short_x, short_rate, less_n), rest),
                        digits);
}

ir_pair ir_add_exp_to_pair(ir_builder *b, ir_pair sum, ir_exp_factors term) {
    ir_value high = ir_mul_add(b, term.fraction, term.power, sum.high);
    ir_value lost = ir_mul_add(b, term.fraction, term.power, ir_sub(b, sum.high, high));
    return (ir_pair){high, ir_add(b, sum.low, lost)};
}

ir_exp_parts ir_exp_in_parts(ir_builder *b, ir_value x) {
    const exp_argument argument =
        reduce_for_exp(b, &f64, x, ir_like(x, M_LOG2E), 2 * f64.exponent_bias);
    ir_value half = ir_shift_right(b, argument.exponent, 1, false);
    ir_exp_parts parts;
    parts.powers[0] = power_of_two(b, &f64, half);
    parts.powers[1] = power_of_two(b, &f64, ir_sub(b, argument.exponent, half));

    /* r = x - n ln 2, whose coarse part is exact. The leading term is taken before it is rounded.
     */
    ir_value coarse = ir_mul_add(b, argument.n, ir_like(x, -ln2_high), x);
    ir_value fine = ir_mul(b, argument.n, ir_like(x, -ln2_low));
    ir_value r = ir_add(b, coarse, fine);
    parts.excess =
        ir_add(b, coarse, ir_mul_add(b, evaluate(b, &exp_tail, r), ir_mul(b, r, r), fine));
    return parts;
}

ir_pair ir_shrink_pair(ir_builder *b, ir_pair x, ir_exp_parts factor) {
    x = ir_add_to_pair(b, x, ir_mul(b, ir_add(b, x.high, x.low), factor.excess));
    for (int i = 0; i < 2; i++)
        x = (ir_pair){ir_mul(b, x.high, factor.powers[i]), ir_mul(b, x.low, factor.powers[i])};
    return x;
}

/* log */

/* A normal f64 is taken as 2^k m, with m from this up to twice this. Being just above 3/4, it makes
 * m - 1 exact in log1p. */
static const double least_mantissa = 0.75 + 0x1p-20;

/* k, in the place of an f64's exponent and with no bias. */
static ir_value exponent_for_log(ir_builder *b, ir_value x) {
    ir_value above = ir_sub(b, ir_as_bits(b, x), ir_as_bits(b, ir_like(x, least_mantissa)));
    return ir_and(b, above, ir_bits_like(above, -(INT64_C(1) << f64.fraction_bits)));
}

static ir_value without_exponent(ir_builder *b, ir_value x, ir_value exponent) {
    return ir_as_float(b, ir_sub(b, ir_as_bits(b, x), exponent));
}

/* The top 12 bits become the low bits of 2^52 + 2^11, which is then to be taken off. The `xor` with
 * 2^11 reads them as signed. */
static const double exponent_zero = 0x1p52 + 0x1p11;

static ir_value above_exponent_zero(ir_builder *b, ir_value exponent) {
    ir_value zero = ir_constant(ir_type_like(exponent, ir_float_type(b, 64)), exponent_zero);
    ir_value field = ir_shift_right(b, exponent, f64.fraction_bits, false);
    return ir_as_float(b, ir_xor(b, field, ir_as_bits(b, zero)));
}

/* k ln 2 + log(1 + f), where log(1 + f) = 2 atanh(q / 2) for q = f / (1 + f / 2). */
static ir_value log_of_reduced(ir_builder *b, ir_value k, ir_value f, int digits) {
    ir_value half = ir_like(f, 0.5);
    ir_value q = ir_div(b, f, ir_mul_add(b, f, half, ir_like(f, 1)));
    ir_value square = ir_mul(b, q, q);
    if (digits <= 24) {
        ir_value ratio = ir_mul_add(b, evaluate(b, &log_tail_short, square), square, ir_like(f, 1));
        return ir_mul_add(b, q, ratio, ir_mul(b, k, ir_like(k, M_LN2)));
    }
    /* q = f - h + q h / 2 for h = f^2 / 2, which leaves the error of q in a small term. */
    ir_value h = ir_mul(b, ir_mul(b, f, half), f);
    ir_value tail = ir_mul_add(b, evaluate(b, &log_tail_long, square), square, ir_mul(b, h, half));
    ir_value small = ir_mul_add(b, q, tail, ir_mul(b, k, ir_like(k, ln2_low)));
    ir_value rest = ir_add(b, f, ir_sub(b, small, h));
    return ir_mul_add(b, k, ir_like(k, ln2_high), rest);
}

static ir_value with_log_edges(ir_builder *b, ir_value x, ir_value finite) {
    ir_value zero = ir_like(x, 0);
    ir_value positive = ir_select(b, ir_less(b, x, ir_like(x, INFINITY)), finite, x);
    ir_value other = ir_select(b, ir_equal(b, x, zero), ir_like(x, -INFINITY), ir_like(x, NAN));
    return ir_select(b, ir_greater(b, x, zero), positive, other);
}

ir_value ir_log(ir_builder *b, ir_value x, ir_value scale, int digits) {
    ir_value zero = ir_like(x, 0);
    ir_value subnormal = ir_less(b, x, ir_like(x, 0x1p-1022));
    ir_value normal = ir_select(b, subnormal, ir_mul(b, x, ir_like(x, 0x1p52)), x);
    ir_value exponent = exponent_for_log(b, normal);
    ir_value f = ir_sub(b, without_exponent(b, normal, exponent), ir_like(x, 1));

    ir_value origin =
        scale ? above_exponent_zero(b, exponent_for_log(b, scale)) : ir_like(x, exponent_zero);
    ir_value k = ir_sub(b, above_exponent_zero(b, exponent), origin);
    k = ir_sub(b, k, ir_select(b, subnormal, ir_like(x, 52), zero));

    return with_log_edges(b, x, log_of_reduced(b, k, f, digits));
}

ir_value ir_coarse_log(ir_builder *b, ir_value x, ir_value scale) {
    ir_value subnormal = ir_less(b, x, ir_like(x, 0x1p-126));
    ir_value bits = ir_as_bits(b, ir_select(b, subnormal, ir_mul(b, x, ir_like(x, 0x1p23)), x));
    ir_value k = ir_shift_right(b, ir_sub(b, bits, ir_as_bits(b, ir_like(x, M_SQRT1_2))), 23, true);
    ir_value f = ir_sub(b, ir_as_float(b, ir_sub(b, bits, ir_shift_left(b, k, 23))), ir_like(x, 1));
    k = ir_select(b, subnormal, ir_sub(b, k, ir_like(k, 23)), k);
    if (scale)
        k = ir_sub(b, k,
                   ir_sub(b, ir_shift_right(b, ir_as_bits(b, scale), 23, false),
                          ir_like(k, f32.exponent_bias)));
    ir_value near_one = ir_mul_add(b, evaluate(b, &log_tail_coarse, f), ir_mul(b, f, f), f);
    ir_value whole = LLVMBuildSIToFP(b->builder, k, LLVMTypeOf(x), "");
    return with_log_edges(b, x, ir_mul_add(b, whole, ir_like(x, M_LN2), near_one));
}

ir_value ir_log1p(ir_builder *b, ir_value x, int digits) {
    ir_value exponent = exponent_for_log(b, ir_add(b, x, ir_like(x, 1)));
    /* f = 2^-k x + (2^-k - 1), and so 1 + x is never rounded. Unlike 2^-k, 4 2^-k is normal. */
    ir_value offset = ir_mul_add(b, without_exponent(b, ir_like(x, 4), exponent), ir_like(x, 0.25),
                                 ir_like(x, -1));
    ir_value f = ir_add(b, without_exponent(b, x, exponent), offset);
    ir_value k = ir_sub(b, above_exponent_zero(b, exponent), ir_like(x, exponent_zero));
    return log_of_reduced(b, k, f, digits);
}
