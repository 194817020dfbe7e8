/* Finds how much of its model a twin must keep, and schedules that model first. */
#include "shape/schedule/twin.h"

#include "shape/base/dtype.h"
#include "shape/plan/general.h"
#include "shape/schedule/variants.h"

/* Whether any correct kernel gives the same bits. A float's min may be either of two zeros. */
static bool is_exact(const rj_recipe *recipe, int output) {
    const rj_stat_row *stat = &rj_stat_rows[recipe->stats[output]];
    const rj_dtype result = recipe->out_dtypes[output];
    if (stat->result == RJ_RESULT_INDEX || stat->result == RJ_RESULT_TRUTH ||
        stat->result == RJ_RESULT_COUNT)
        return true;
    if (rj_dtypes[recipe->dtype].is_float || rj_dtypes[recipe->weight_dtype].is_float ||
        recipe->coeff != 0)
        return false;
    return stat->needs_element ||
           (stat->result == RJ_RESULT_TOTAL && !rj_dtypes[result].is_float && result != RJ_BOOL);
}

static bool needs_model(const rj_recipe *recipe) {
    if (recipe->work == RJ_WORK_COPY || rj_selects(recipe))
        return false;
    for (int i = 0; i < recipe->output_count; i++)
        if (!is_exact(recipe, i))
            return true;
    return false;
}

void rj_schedule_twin(const rj_plan *plan, const rj_tuning *tuning, const rj_tuning *model_tuning,
                      rj_schedule *schedule) {
    rj_plan general;
    rj_binding binding;
    if (!needs_model(&plan->recipe) || !rj_generalise(plan, &general, &binding)) {
        rj_schedule_make(plan, tuning, schedule);
        return;
    }
    rj_variants variants;
    rj_schedule model;
    rj_want_variants_for(binding.shape, model_tuning, &general);
    rj_variants_begin(&general, model_tuning, &variants);
    rj_variants_next(&variants, &model);
    rj_schedule_like(&model.reduce, plan, rj_tuning_for_plan(&general, tuning), schedule);
}
