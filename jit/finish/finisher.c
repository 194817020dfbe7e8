/* Brings a slice's numbers to the lanes and the type of an output. */
#include "jit/finish/finisher.h"

#include "jit/ir/vector.h"

rj_finisher rj_finisher_of(ir_builder *b, const rj_reduce_schedule *schedule, int output,
                           const rj_bundle *states, const rj_plan_values *slices, int width) {
    const rj_recipe *recipe = schedule->numerics.recipe;
    const rj_tally tally = rj_tally_of(&schedule->numerics, output);
    return (rj_finisher){rj_tally_context_of(b, schedule, tally, width),
                         b,
                         recipe,
                         states,
                         states->of[tally],
                         slices,
                         recipe->parameter_source &&
                             rj_stat_rows[recipe->stats[output]].takes_initial,
                         recipe->out_dtypes[output],
                         &schedule->finishes[output]};
}

rj_result rj_wrapped_result(const rj_finisher *f, ir_value integer) {
    return (rj_result){ir_resize(f->b, integer, 8 * rj_dtypes[f->result].bytes, true),
                       rj_dtypes[f->result].is_signed};
}

ir_value rj_initial_real(const rj_finisher *f) {
    return ir_splat(f->b, f->slices->parameter_real, f->context.width);
}

ir_value rj_initial_whole(const rj_finisher *f) {
    return ir_splat(f->b, rj_wrapped_result(f, f->slices->parameter_whole).value, f->context.width);
}

ir_value rj_real_count(const rj_finisher *f, int bits) {
    ir_builder *b = f->b;
    if (rj_drops(f->context.numerics))
        return rj_integer_sum_real(&f->context, RJ_TALLY_COUNT, f->states->of[RJ_TALLY_COUNT],
                                   bits);
    return ir_splat(b,
                    LLVMBuildSIToFP(b->builder, f->slices->count, ir_float_type(b, bits), "count"),
                    f->context.width);
}
