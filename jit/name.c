/* Joins the statistics, the type, the form and the hash, leaving out statistics that do not fit. */
#include "jit/name.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

void rj_name_kernel(const rj_plan *plan, rj_form form, const rj_target *target,
                    char name[RJ_NAME_SIZE]) {
    const rj_recipe *recipe = &plan->recipe;
    static const char *const roles[] = {[RJ_ROLE_WHOLE] = "",
                                        [RJ_ROLE_BATCH] = "_batch",
                                        [RJ_ROLE_MERGE] = "merge",
                                        [RJ_ROLE_FINISH] = "finish"};
    char tail[RJ_NAME_SIZE * 2 / 3];
    (void)snprintf(tail, sizeof tail, "_%s_%s%s%s_%016" PRIx64, rj_dtype_name(recipe->dtype),
                   plan->is_flexible ? "flexible_"
                   : plan->is_twin   ? "twin_"
                                     : "",
                   rj_is_elementwise(recipe) ? "" : rj_forms[form].name, roles[recipe->role],
                   rj_plan_hash(plan, target->seed));
    for (char *space; (space = strchr(tail, ' '));)
        *space = '_';

    char *end = stpcpy(name, "rj");
    const char *limit = name + RJ_NAME_SIZE - 1 - strlen(tail);
    for (int i = 0; i < (recipe->work == RJ_WORK_REDUCE ? recipe->output_count : 1); i++) {
        const char *word = recipe->work == RJ_WORK_COPY ? "copy"
                           : rj_is_median(plan)         ? "median"
                           : rj_selects(recipe)         ? "quantile"
                           : recipe->norm               ? rj_norm_rows[recipe->norm].name
                                                        : rj_stat_name(recipe->stats[i]);
        if (1 + (ptrdiff_t)strlen(word) > limit - end)
            break;
        end = stpcpy(stpcpy(end, "_"), word);
    }
    stpcpy(end, tail);
}
