/* Hands a plan to the scheduler for its kind of work, and says how many threads that is worth. */
#include "shape/schedule/schedule.h"

#include "shape/base/arith.h"
#include "shape/base/dtype.h"
#include "shape/base/error.h"
#include "shape/schedule/copy/scheduler.h"
#include "shape/schedule/normalize/scheduler.h"
#include "shape/schedule/reduce/measure.h"
#include "shape/schedule/reduce/scheduler.h"
#include "shape/schedule/reduce/transpose.h"

#include <math.h>
#include <stdlib.h>

/* Whether widening floats as they are loaded is a large part of the work: of f32, or of f16 along
 * rows. */
static bool mostly_widens(const rj_plan *plan) {
    enum { FEW_ELEMENTS = 8 };
    const bool is_long =
        plan->count > FEW_ELEMENTS || (plan->is_flexible && rj_first_unknown_loop(plan, true) >= 0);
    const bool widens = plan->recipe.dtype == RJ_F32 ||
                        (plan->recipe.dtype == RJ_F16 && rj_is_reduced(&plan->loops[0]));
    rj_numerics numerics;
    rj_numerics_make(plan, &numerics);
    return widens && is_long && plan->loops[0].in == 1 &&
           !plan->recipe.storage[RJ_OPERAND_DATA].is_swapped &&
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

static void take_pieces(rj_schedule *schedule, int64_t units, int64_t chunks, double cycles) {
    schedule->units = units;
    schedule->chunks = chunks;
    schedule->cycles = cycles;
    schedule->max_threads =
        rj_max((int64_t)fmin(cycles / RJ_CYCLES_PER_THREAD, (double)(units * chunks)), 1);
}

const rj_tuning *rj_tuning_for_plan(const rj_plan *plan, const rj_tuning *tuning) {
    const bool reduces = rj_walks_slices(&plan->recipe) && !rj_selects(&plan->recipe);
    return tuning->for_widening && reduces && mostly_widens(plan) ? tuning->for_widening : tuning;
}

static void begin(const rj_plan *plan, const rj_variant *variant, const rj_tuning *tuning,
                  rj_schedule *schedule) {
    *schedule = (rj_schedule){plan,        variant,         tuning, rj_form_of(plan, tuning),
                              .chunks = 1, .max_threads = 1};
}

/* A unit merges its own chunks in the same order as threads would, so threads need share those only
 * if the units are few. */
static void share_reduction(rj_schedule *schedule) {
    const rj_reduce_schedule *reduce = &schedule->reduce;
    const bool shares_chunks =
        reduce->units < RJ_ENOUGH_UNITS &&
        reduce->units * reduce->chunks * reduce->strip_state_bytes <= RJ_MAX_SCRATCH_BYTES;
    take_pieces(schedule, reduce->units, shares_chunks ? reduce->chunks : 1, reduce->cycles);
    if (!rj_transposes(reduce) && threads_would_share_lines(reduce->plan))
        schedule->max_threads = 1;
}

bool rj_schedule_way(const rj_plan *plan, const rj_variant *variant, rj_select_way way,
                     const rj_tuning *tuning, rj_schedule *schedule) {
    const rj_plan *typical = variant ? &variant->typical : plan;
    const rj_select_schedule *select = &schedule->select;
    begin(typical, variant, tuning, schedule);
    if (!rj_schedule_selection(plan, way, tuning, &schedule->select))
        return false;
    int64_t units = 1;
    for (int i = 0; i < typical->loop_count; i++)
        if (!rj_is_reduced(&typical->loops[i]))
            units *=
                rj_ceil_div(typical->loops[i].extent, i == select->kept_loop ? select->slices : 1);
    take_pieces(schedule, units, rj_clamp(plan->count / RJ_ELEMENTS_PER_CHUNK, 1, RJ_MAX_CHUNKS),
                select->element_cycles * rj_elements_read(typical));
    return true;
}

static void schedule_work(const rj_plan *plan, const rj_variant *variant, const rj_tuning *tuning,
                          rj_schedule *schedule) {
    begin(plan, variant, tuning, schedule);
    if (plan->outputs == 0 || (plan->count == 0 && rj_only_marks_kept(&plan->recipe)))
        return;
    if (plan->recipe.work == RJ_WORK_COPY) {
        if (variant)
            rj_schedule_copy_variant(variant, tuning, &schedule->copy);
        else
            rj_schedule_copy(plan, tuning, &schedule->copy);
        take_pieces(schedule, schedule->copy.nest.units, 1, schedule->copy.cycles);
    } else if (rj_is_elementwise(&plan->recipe)) {
        rj_schedule_elementwise(plan, variant, tuning, &schedule->reduce);
        take_pieces(schedule, 1, 1, 0);
    } else if (rj_selects(&plan->recipe)) {
        for (rj_select_way way = 0; !rj_schedule_way(plan, NULL, way, tuning, schedule);)
            way++;
    } else if (plan->recipe.work == RJ_WORK_NORMALIZE) {
        rj_schedule_normalization(plan, variant, NULL, tuning, &schedule->reduce,
                                  &schedule->normalize);
        share_reduction(schedule);
    } else {
        rj_schedule_reduction(plan, variant, (rj_revisit){0}, tuning, &schedule->reduce);
        share_reduction(schedule);
    }
}

void rj_schedule_make(const rj_plan *plan, const rj_tuning *tuning, rj_schedule *schedule) {
    schedule_work(plan, NULL, rj_tuning_for_plan(plan, tuning), schedule);
    schedule->form = rj_form_of(plan, tuning); /* as in the kernel's name */
}

rj_status rj_check_candidate(const rj_schedule *schedule) {
    const rj_recipe *recipe = &schedule->plan->recipe;
    const bool has_searched =
        recipe->work != RJ_WORK_COPY && !rj_selects(recipe) && schedule->units > 0;
    const int last = has_searched ? schedule->reduce.panels_tried - 1 : 0;
    if (schedule->plan->candidate == 0 || schedule->plan->candidate <= last)
        return RJ_OK;
    return rj_fail(RJ_ERROR_LIMIT, "candidate is %d, but the last of this request is %d",
                   schedule->plan->candidate, last);
}

void rj_schedule_variant(const rj_variant *variant, const rj_tuning *tuning,
                         rj_schedule *schedule) {
    schedule_work(&variant->typical, variant, tuning, schedule);
}

void rj_schedule_like(const rj_reduce_schedule *model, const rj_plan *plan, const rj_tuning *tuning,
                      rj_schedule *schedule) {
    begin(plan, NULL, tuning, schedule);
    if (plan->recipe.work == RJ_WORK_NORMALIZE)
        rj_schedule_normalization(plan, NULL, model, tuning, &schedule->reduce,
                                  &schedule->normalize);
    else
        rj_schedule_reduction_like(model, plan, (rj_revisit){0}, tuning, &schedule->reduce);
    share_reduction(schedule);
}
