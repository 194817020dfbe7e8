/* Derives a normalisation's reduction, has that scheduled, and then schedules the write. */
#include "shape/schedule/normalize/scheduler.h"

#include "shape/base/arith.h"
#include "shape/base/dtype.h"
#include "shape/schedule/normalize/stores.h"
#include "shape/schedule/normalize/write_panel.h"
#include "shape/schedule/reduce/loads.h"
#include "shape/schedule/reduce/revisit.h"
#include "shape/schedule/reduce/scheduler.h"

#include <string.h>

/* What each formula of jit/normalize/formulas.c takes: its factors, and its operations on a vector,
 * of which those for a term are saved if that is kept. */
static const struct {
    int factors;
    int ops;
    int term_ops;
} formulas[RJ_NORM_END] = {
    [RJ_NORM_LAYER] = {4, 3, 0}, [RJ_NORM_RMS] = {2, 3, 0},      [RJ_NORM_L2] = {2, 2, 0},
    [RJ_NORM_L1] = {2, 2, 0},    [RJ_NORM_SOFTMAX] = {3, 2, 13}, [RJ_NORM_LOG_SOFTMAX] = {2, 2, 0}};

static void drop_side(rj_plan *plan, rj_operand side) {
    plan->recipe.storage[side] = (rj_storage){0};
    for (int i = 0; i < plan->loop_count; i++)
        plan->loops[i].sides[side] = 0;
}

/* The factors of a strip are dense, in the order of the loops. A strip never reaches past an
 * unknown extent, so their strides are known as far as they matter. */
static void derive_reduction(const rj_plan *plan, rj_plan *reduction) {
    memcpy(reduction, plan, rj_plan_size(plan));
    reduction->recipe.work = RJ_WORK_REDUCE;
    reduction->recipe.weight_dtype = reduction->recipe.bias_dtype = RJ_DTYPE_UNSET;
    drop_side(reduction, RJ_OPERAND_WEIGHTS);
    drop_side(reduction, RJ_OPERAND_BIAS);
    reduction->out_start = reduction->index_start = 0;
    int64_t slices = 1;
    for (int i = 0; i < plan->loop_count; i++) {
        rj_loop *loop = &reduction->loops[i];
        loop->index = 0;
        if (!rj_is_reduced(loop)) {
            loop->out = slices;
            slices *= loop->extent;
        }
        if (plan->is_flexible)
            reduction->flexible.loops[i].out = reduction->flexible.loops[i].index = 0;
    }
    if (plan->is_flexible)
        reduction->flexible.out_start = reduction->flexible.index_start = 0;
}

static bool fits_f32(rj_dtype dtype) {
    return rj_dtypes[dtype].bytes <= 2 || dtype == RJ_F32;
}

/* Without an FMA, a norm in f32 would round too often for its bound. */
static int real_bits(const rj_recipe *recipe, const rj_tuning *tuning) {
    const bool fits = fits_f32(recipe->dtype) && fits_f32(recipe->out_dtypes[0]) &&
                      fits_f32(recipe->weight_dtype) && fits_f32(recipe->bias_dtype);
    return fits && (tuning->has_fma || rj_is_softmax(recipe->norm)) ? 32 : 64;
}

static rj_revisit revisit_of(const rj_normalize_schedule *s, const rj_tuning *tuning) {
    enum { LOAD_AND_STORE = 3, ROUNDING_TO_HALF = 4 };
    const rj_recipe *recipe = &s->plan->recipe;
    const int bytes = s->real_bits / 8;
    const double lanes = (double)tuning->vector_bytes / bytes;
    const int ops = formulas[recipe->norm].ops + LOAD_AND_STORE +
                    (rj_dtypes[recipe->out_dtypes[0]].bytes == 2 ? ROUNDING_TO_HALF : 0);
    const int term_ops = formulas[recipe->norm].term_ops;
    return (rj_revisit){s->factor_count * bytes + (recipe->output_count - 1) * (int)sizeof(double),
                        term_ops ? bytes : 0, ops / lanes, term_ops / lanes};
}

/* Only the finished schedule tells how wide a strip is, so its lanes learn these strides late. */
static void lay_out_terms(rj_reduce_schedule *reduce, rj_normalize_schedule *s) {
    s->terms = 1;
    for (int i = 0; i < s->plan->loop_count; i++) {
        s->reduction.loops[i].index = s->terms;
        s->terms *= rj_term_extent(reduce, i);
    }
    rj_choose_loads(reduce);
}

static bool is_all_bf16(const rj_recipe *recipe) {
    bool is = recipe->out_dtypes[0] == RJ_BF16;
    RJ_EACH_OPERAND(operand, recipe)
        is &= operand < RJ_OPERAND_WEIGHTS || rj_operand_dtype(recipe, operand) == RJ_BF16;
    return is;
}

void rj_schedule_normalization(const rj_plan *plan, const rj_variant *variant,
                               const rj_reduce_schedule *model, const rj_tuning *tuning,
                               rj_reduce_schedule *reduce, rj_normalize_schedule *s) {
    *s = (rj_normalize_schedule){.plan = plan,
                                 .real_bits = real_bits(&plan->recipe, tuning),
                                 .factor_count = formulas[plan->recipe.norm].factors};
    derive_reduction(plan, &s->reduction);
    if (model)
        rj_schedule_reduction_like(model, &s->reduction, revisit_of(s, tuning), tuning, reduce);
    else
        rj_schedule_reduction(&s->reduction, variant, revisit_of(s, tuning), tuning, reduce);

    /* A group's last cell may have lanes to spare. */
    const int64_t slots = reduce->strip_groups * reduce->panel.kept + reduce->cells.width;
    const int64_t line = RJ_LINE_BYTES / sizeof(float);
    s->strip_slots = rj_ceil_div(slots, line) * line;
    if (rj_keeps_terms(reduce))
        lay_out_terms(reduce, s);
    rj_choose_write_panel(reduce, s);
    s->is_all_bf16 = is_all_bf16(&plan->recipe) && s->real_bits == 32;
    s->pairs_lanes = s->is_all_bf16 && s->panel.vectors.width > 2;
    rj_choose_result_stores(reduce, s);
}
