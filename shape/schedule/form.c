/* The table of forms, and which one a plan has. */
#include "shape/schedule/form.h"

#include "shape/base/dtype.h"
#include "shape/schedule/reduce/panel.h"

const rj_form_row rj_forms[RJ_FORM_END] = {
    [RJ_FORM_ROW] = {"row", "the contiguous loop is reduced, and long"},
    [RJ_FORM_COLUMN] = {"column", "the contiguous loop is kept"},
    [RJ_FORM_NARROW_COLUMN] = {"narrow column",
                               "the contiguous loop is kept, short, and no multiple of the vector"},
    [RJ_FORM_SHORT_ROW] = {"short row", "the contiguous loop is reduced, and short"},
    [RJ_FORM_STRIDED] = {"strided", "no loop is contiguous"},
    [RJ_FORM_COPY] = {"copy", "elements are repeated, not reduced"},
};

static bool has_several_outputs(const rj_plan *plan) {
    for (int i = 0; i < plan->loop_count; i++)
        if (!rj_is_reduced(&plan->loops[i]))
            return true;
    return false;
}

rj_form rj_form_of(const rj_plan *plan, const rj_tuning *tuning) {
    enum { SHORT = 64 };
    const rj_loop *inner = &plan->loops[0];
    const rj_loop_unknowns unknowns = rj_unknowns_of(plan, 0);
    if (plan->recipe.work == RJ_WORK_COPY)
        return RJ_FORM_COPY;
    if (plan->loop_count == 0 || inner->in != 1 || unknowns.in)
        return RJ_FORM_STRIDED;
    if (unknowns.extent)
        return rj_is_reduced(inner) ? RJ_FORM_ROW : RJ_FORM_COLUMN;
    if (rj_is_reduced(inner))
        return inner->extent < SHORT && has_several_outputs(plan) ? RJ_FORM_SHORT_ROW : RJ_FORM_ROW;
    const bool rows_adjoin =
        plan->loop_count > 1 && rj_is_reduced(inner + 1) && inner[1].in == inner->extent;
    const int64_t bytes = inner->extent * rj_dtypes[plan->recipe.dtype].bytes;
    return rows_adjoin && inner->extent <= SHORT && bytes % tuning->vector_bytes != 0
               ? RJ_FORM_NARROW_COLUMN
               : RJ_FORM_COLUMN;
}
