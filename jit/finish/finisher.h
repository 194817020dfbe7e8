/* What the formulas of the finish share. */
#ifndef RJ_JIT_FINISH_FINISHER_H
#define RJ_JIT_FINISH_FINISHER_H

#include "jit/entries/values.h"
#include "jit/tallies/tallies.h"

/* One output that is being finished. */
typedef struct {
    rj_tally_context context; /* of the statistic's own tally */
    ir_builder *b;
    const rj_recipe *recipe;
    const rj_bundle *states;
    rj_fields state;
    const rj_plan_values *slices; /* their count of elements, and their initial value */
    bool has_initial;
    rj_dtype result;
    const rj_finish_arithmetic *arithmetic;
} rj_finisher;

rj_finisher rj_finisher_of(ir_builder *b, const rj_reduce_schedule *schedule, int output,
                           const rj_bundle *states, const rj_plan_values *slices, int width);

/* A float, or an integer and how to read it. */
typedef struct {
    ir_value value;
    bool is_signed;
} rj_result;

static inline rj_result rj_real_result(ir_value value) {
    return (rj_result){value, true};
}

/* An integer in the width of the result type. */
rj_result rj_wrapped_result(const rj_finisher *f, ir_value integer);

/* The initial value in every lane: as f64s, and in the width of an integer result. */
ir_value rj_initial_real(const rj_finisher *f);
ir_value rj_initial_whole(const rj_finisher *f);

/* The values that were used, as floats of `bits`. */
ir_value rj_real_count(const rj_finisher *f, int bits);

#endif
