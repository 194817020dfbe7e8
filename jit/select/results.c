/* Interpolates with no overflow, so that a result lies between its neighbours and rises with the
 * weight. No multiply-add is fused, so every CPU gives the same bits. */
#include "jit/select/results.h"

#include "jit/ir/convert.h"
#include "jit/ir/record.h"
#include "jit/ir/vector.h"
#include "jit/select/keys.h"

#include <math.h>

/* Correctly rounded. Only numbers whose sum overflows are halved first, and those stay exact. */
static ir_value midpoint(ir_builder *b, ir_value x, ir_value y) {
    ir_value half = ir_like(x, 0.5);
    ir_value sum = ir_add(b, x, y);
    return ir_select(b, ir_less(b, ir_abs(b, sum), ir_like(x, INFINITY)), ir_mul(b, sum, half),
                     ir_add(b, ir_mul(b, x, half), ir_mul(b, y, half)));
}

/* For x <= y. The distance could overflow if they differ in sign, and is of no use from -inf. Each
 * half of the way is held to its side of the midpoint, so that a half gives just what a median is.
 */
static ir_value interpolate(ir_builder *b, ir_value x, ir_value y, ir_value weight) {
    ir_value zero = ir_like(x, 0);
    ir_value half = ir_like(x, 0.5);
    ir_value must_weigh = ir_or(b, ir_and(b, ir_less(b, x, zero), ir_greater(b, y, zero)),
                                ir_equal(b, x, ir_like(x, -INFINITY)));
    ir_value weighed =
        ir_add(b, ir_mul(b, x, ir_sub(b, ir_like(x, 1), weight)), ir_mul(b, y, weight));
    ir_value stepped = ir_min(b, ir_add(b, x, ir_mul(b, weight, ir_sub(b, y, x))), y);
    ir_value between = ir_select(b, must_weigh, weighed, stepped);
    ir_value middle = midpoint(b, x, y);
    ir_value upper_half =
        ir_select(b, ir_greater(b, weight, half), ir_max(b, between, middle), middle);
    return ir_select(b, ir_less(b, weight, half), ir_min(b, between, middle), upper_half);
}

/* It rounds down to a whole unit. The distance of two times may take all 64 bits. */
static ir_value time_between(ir_builder *b, ir_value x, ir_value y, ir_value weight) {
    ir_value distance = ir_sub(b, y, x);
    ir_value real = ir_mul(b, ir_to_float(b, distance, false, 64), weight);
    ir_value part = ir_encode(b, real, false, RJ_U64);
    return ir_add(b, x, ir_select(b, ir_below(b, part, distance), part, distance));
}

/* The midpoint of two floats needs no more digits than the result has. */
static ir_value number_between(const rj_select_emitter *e, rj_neighbours found, ir_value x,
                               ir_value y) {
    ir_builder *b = e->b;
    const rj_dtype dtype = e->recipe->dtype;
    const bool is_middle = found.weight == ir_like(found.weight, 0.5);
    const int bits = is_middle && dtype == RJ_F32 && e->recipe->out_dtypes[0] == RJ_F32 ? 32 : 64;
    x = ir_to_float(b, ir_decode(b, x, dtype), rj_dtypes[dtype].is_signed, bits);
    y = ir_to_float(b, ir_decode(b, y, dtype), rj_dtypes[dtype].is_signed, bits);
    if (is_middle)
        return midpoint(b, x, y);
    return ir_select(b, ir_equal(b, found.lower, found.upper), x,
                     interpolate(b, x, y, ir_spread(b, found.weight, x)));
}

static ir_value result_of(const rj_select_emitter *e, rj_neighbours found) {
    ir_builder *b = e->b;
    const rj_dtype dtype = e->recipe->dtype;
    const rj_dtype result = e->recipe->out_dtypes[0];
    ir_value x = rj_elements_of(e, found.lower);
    if (found.upper == found.lower)
        return result == dtype
                   ? x
                   : ir_encode(b, ir_decode(b, x, dtype), rj_dtypes[dtype].is_signed, result);
    ir_value y = rj_elements_of(e, found.upper);
    if (e->recipe->is_of_times)
        return time_between(b, x, y, ir_spread(b, found.weight, x));
    return ir_encode(b, number_between(e, found, x, y), true, result);
}

/* NaN, NaT, or 0 for an integer. */
static ir_value void_like(const rj_select_emitter *e, ir_value result) {
    static const int64_t half_nans[RJ_DTYPE_END] = {[RJ_F16] = 0x7e00, [RJ_BF16] = 0x7fc0};
    if (ir_is_float(result))
        return ir_like(result, NAN);
    return ir_bits_like(result,
                        e->recipe->is_of_times ? INT64_MIN : half_nans[e->recipe->out_dtypes[0]]);
}

void rj_store_quantile(const rj_select_emitter *e, rj_neighbours found, ir_value outputs,
                       ir_value quantile, ir_value offset) {
    ir_builder *b = e->b;
    ir_value result = result_of(e, found);
    if (found.is_void)
        result = ir_select(b, found.is_void, void_like(e, result), result);
    const int bytes = ir_bits(result) / 8;
    ir_value output = ir_load(b, ir_pointer_type(b), IR_ELEMENT(b, outputs, void *, quantile));
    ir_value at = ir_offset(b, output, offset, bytes);
    if (e->kept.out == ir_index(b, 1)) {
        ir_store(b, result, at);
        return;
    }
    for (int lane = 0; lane < ir_width(result); lane++) {
        ir_store(b, ir_lane(b, result, lane), at);
        at = ir_offset(b, at, e->kept.out, bytes);
    }
}
