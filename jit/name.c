#include "jit/name.h"

#include <inttypes.h>
#include <string.h>

void rj_name_kernel(const rj_schedule *schedule, const rj_target *target, char name[RJ_NAME_SIZE]) {
    const rj_recipe *recipe = &schedule->plan->recipe;
    char tail[RJ_NAME_SIZE / 2];
    (void)snprintf(tail, sizeof tail, "_%s_%s_%016" PRIx64, rj_dtype_name(recipe->dtype),
                   rj_forms[schedule->form].name, rj_plan_hash(schedule->plan, target->seed));
    for (char *space; (space = strchr(tail, ' '));)
        *space = '_';

    char *end = stpcpy(name, "rj");
    const char *limit = name + RJ_NAME_SIZE - 1 - strlen(tail);
    for (int i = 0; i < recipe->output_count; i++) {
        const char *word = recipe->work == RJ_WORK_COPY ? "copy" : rj_stat_name(recipe->stats[i]);
        if (1 + (ptrdiff_t)strlen(word) > limit - end)
            break;
        end = stpcpy(stpcpy(end, "_"), word);
    }
    stpcpy(end, tail);
}
