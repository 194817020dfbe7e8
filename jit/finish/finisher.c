/* Brings a slice's numbers to the lanes and the type of an output. */
#include "jit/finish/finisher.h"

#include "jit/ir/vector.h"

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
