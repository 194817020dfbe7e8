#include "shape/schedule/schedule.h"

#include "shape/base/arith.h"
#include "shape/base/dtype.h"

#include <math.h>
#include <stdlib.h>

const rj_form_row rj_forms[RJ_FORM_END] = {
    [RJ_FORM_ROW] = {"row", "the contiguous loop is reduced, and long"},
    [RJ_FORM_COLUMN] = {"column", "the contiguous loop is kept"},
    [RJ_FORM_NARROW_COLUMN] = {"narrow column",
                               "the contiguous loop is kept, short, and no multiple of the vector"},
    [RJ_FORM_SHORT_ROW] = {"short row", "the contiguous loop is reduced, and short"},
    [RJ_FORM_STRIDED] = {"strided", "no loop is contiguous"},
    [RJ_FORM_COPY] = {"copy", "elements are repeated, not reduced"},
};

static rj_form form_of(const rj_plan *plan, const rj_tuning *tuning) {
    enum { SHORT = 64 };
    const rj_loop *inner = &plan->loops[0];
    if (plan->recipe.work == RJ_WORK_COPY)
        return RJ_FORM_COPY;
    if (plan->loop_count == 0 || inner->in != 1)
        return RJ_FORM_STRIDED;
    if (rj_is_reduced(inner))
        return inner->extent < SHORT && plan->outputs > 1 ? RJ_FORM_SHORT_ROW : RJ_FORM_ROW;
    const bool rows_adjoin =
        plan->loop_count > 1 && rj_is_reduced(inner + 1) && inner[1].in == inner->extent;
    const int64_t bytes = inner->extent * rj_dtypes[plan->recipe.dtype].bytes;
    return rows_adjoin && inner->extent <= SHORT && bytes % tuning->vector_bytes != 0
               ? RJ_FORM_NARROW_COLUMN
               : RJ_FORM_COLUMN;
}

/* Whether turning f32 into f64 is a large part of the work. */
static bool mostly_widens(const rj_plan *plan) {
    enum { FEW_ELEMENTS = 8 };
    rj_numerics numerics;
    rj_numerics_make(plan, &numerics);
    return plan->recipe.dtype == RJ_F32 && plan->count > FEW_ELEMENTS && plan->loops[0].in == 1 &&
           (numerics.tallies &
            ~(RJ_REAL_TALLIES | 1U << RJ_TALLY_PRODUCT | 1U << RJ_TALLY_COUNT)) == 0;
}

/* Threads divide the outermost kept loop. If its outputs lie close together within those of another
 * loop, and slices are short, the threads would spend their time taking lines from each other. */
static bool threads_would_share_lines(const rj_plan *plan) {
    enum { FEW_BYTES = 4 * RJ_LINE_BYTES };
    const rj_loop *outermost = NULL;
    int64_t widest = 0;
    for (int i = 0; i < plan->loop_count; i++) {
        outermost = rj_is_reduced(&plan->loops[i]) ? outermost : &plan->loops[i];
        widest = rj_max(widest, llabs(plan->loops[i].out));
    }
    if (!outermost || llabs(outermost->out) == widest)
        return false;
    const double span = (double)outermost->extent * (double)llabs(outermost->out);
    return span * rj_dtypes[plan->recipe.out_dtypes[0]].bytes < FEW_BYTES &&
           plan->count * rj_dtypes[plan->recipe.dtype].bytes < RJ_LINE_BYTES;
}

void rj_schedule_make(const rj_plan *plan, const rj_tuning *tuning, rj_schedule *schedule) {
    *schedule = (rj_schedule){plan, tuning, form_of(plan, tuning), .chunks = 1, .max_threads = 1};
    if (plan->outputs == 0)
        return;
    if (rj_is_elementwise(&plan->recipe)) {
        rj_schedule_elementwise(plan, tuning, &schedule->reduce);
        schedule->units = 1;
        return;
    }
    double cycles;
    if (schedule->form == RJ_FORM_COPY) {
        rj_schedule_copy(plan, tuning, &schedule->copy);
        schedule->units = schedule->copy.units;
        cycles = schedule->copy.cycles;
    } else {
        if (tuning->for_widening && mostly_widens(plan))
            schedule->tuning = tuning = tuning->for_widening;
        rj_schedule_reduction(plan, tuning, &schedule->reduce);
        schedule->units = schedule->reduce.units;
        schedule->chunks = schedule->reduce.chunks;
        cycles = schedule->reduce.cycles;
    }
    schedule->cycles = cycles;
    if (schedule->form != RJ_FORM_COPY && threads_would_share_lines(plan))
        return;
    const double pieces = (double)(schedule->units * schedule->chunks);
    schedule->max_threads = rj_max((int64_t)fmin(cycles / RJ_CYCLES_PER_THREAD, pieces), 1);
}
