/* The place of a quantile rounds as it does in NumPy, so that both choose the same elements. */
#include "jit/select/ranks.h"

#include "jit/ir/convert.h"
#include "jit/ir/record.h"
#include "jit/ir/vector.h"
#include "shape/op/method.h"

static bool come_with_call(const rj_select_emitter *e) {
    return e->recipe->parameter_source == RJ_PARAMETER_IN_CALL;
}

ir_value rj_quantile_count(const rj_select_emitter *e) {
    return come_with_call(e) ? RJ_CALL_GET(e->b, e->call, quantile_count)
                             : ir_index(e->b, e->recipe->output_count);
}

static ir_value quantile_at(const rj_select_emitter *e, ir_value index) {
    ir_builder *b = e->b;
    ir_type f64 = ir_float_type(b, 64);
    if (come_with_call(e))
        return ir_load(
            b, f64, IR_ELEMENT(b, IR_GET_POINTER(b, e->call, rj_call, quantiles), double, index));
    const rj_quantiles known = rj_plan_quantiles(e->plan);
    if (LLVMIsConstant(index) || known.count == 1)
        return ir_constant(f64, known.at[known.count == 1 ? 0 : LLVMConstIntGetSExtValue(index)]);
    return ir_load(b, f64,
                   IR_ELEMENT(b, ir_table(b, "quantiles", known.at, known.count), double, index));
}

static ir_value place_of(ir_builder *b, const rj_method_row *method, ir_value q, ir_value n) {
    ir_value one = ir_like(n, 1);
    if (method->alpha == 1 && method->beta == 1)
        return ir_mul(b, ir_sub(b, n, one), q);
    ir_value offset = ir_add(b, ir_like(q, method->alpha),
                             ir_mul(b, q, ir_like(q, 1 - method->alpha - method->beta)));
    return ir_sub(b, ir_add(b, ir_mul(b, n, q), offset), one);
}

static ir_value choose(ir_builder *b, ir_value condition, ir_value model, double yes, double no) {
    return ir_select(b, condition, ir_like(model, yes), ir_like(model, no));
}

/* For the place `whole` + `fraction`. */
static ir_value weight_of(ir_builder *b, rj_between rule, ir_value whole, ir_value fraction) {
    ir_value is_between = ir_greater(b, fraction, ir_like(fraction, 0));
    ir_value half = ir_mul(b, whole, ir_like(whole, 0.5));
    ir_value is_even = ir_equal(b, ir_round(b, half), half);
    switch (rule) {
    case RJ_BETWEEN_INTERPOLATE:
        break;
    case RJ_BETWEEN_HALFWAY:
        return choose(b, is_between, whole, 0.5, 0);
    case RJ_BETWEEN_UP_OR_HALFWAY:
        return choose(b, is_between, whole, 1, 0.5);
    case RJ_BETWEEN_DOWN:
        return ir_like(whole, 0);
    case RJ_BETWEEN_UP:
        return choose(b, is_between, whole, 1, 0);
    case RJ_BETWEEN_NEAREST: /* from an odd place, a half is enough */
        return choose(b,
                      ir_greater(b, fraction, choose(b, is_even, whole, 0.5, 0x1.fffffffffffffp-2)),
                      whole, 1, 0);
    case RJ_BETWEEN_UP_TO_ODD:
        return choose(b, ir_or(b, is_between, is_even), whole, 1, 0);
    }
    return fraction;
}

/* `whole`, or the next if `goes_up`, among the n ranks that there are. */
static ir_value rank_at(ir_builder *b, ir_value whole, ir_value goes_up, ir_value n) {
    ir_value place = ir_add(b, whole, choose(b, goes_up, whole, 1, 0));
    place = ir_max(b, ir_min(b, place, ir_sub(b, n, ir_like(n, 1))), ir_like(n, 0));
    ir_type rank = ir_type_like(n, ir_int_type(b, ir_is_vector(n) ? 32 : 64));
    return LLVMBuildFPToSI(b->builder, place, rank, "rank");
}

static rj_ranks middle_ranks(ir_builder *b, ir_value present) {
    ir_value is_some = ir_greater(b, present, ir_like(present, 0));
    ir_value last = ir_add(b, present, ir_resize(b, is_some, ir_bits(present), true));
    return (rj_ranks){ir_shift_right(b, last, 1, false), ir_shift_right(b, present, 1, false),
                      ir_constant(ir_float_type(b, 64), 0.5)};
}

rj_ranks rj_ranks_of(const rj_select_emitter *e, ir_value quantile, ir_value present) {
    ir_builder *b = e->b;
    ir_value q = quantile_at(e, quantile);
    if (e->recipe->method == RJ_METHOD_LINEAR && q == ir_like(q, 0.5))
        return middle_ranks(b, present);
    const rj_method_row *method = &rj_method_rows[e->recipe->method];
    ir_value n =
        ir_to_float(b, ir_is_vector(present) ? ir_resize(b, present, 32, true) : present, true, 64);
    ir_value place = place_of(b, method, ir_spread(b, q, n), n);
    ir_value nearest = ir_round(b, place);
    ir_value whole = ir_sub(b, nearest, choose(b, ir_greater(b, nearest, place), n, 1, 0));
    rj_ranks ranks = {.weight = weight_of(b, method->between, whole, ir_sub(b, place, whole))};
    ranks.lower = rank_at(b, whole, ir_equal(b, ranks.weight, ir_like(n, 1)), n);
    ranks.upper = rj_gives_element(e->recipe->method)
                      ? ranks.lower
                      : rank_at(b, whole, ir_greater(b, ranks.weight, ir_like(n, 0)), n);
    return ranks;
}
