#include "shape/base/dtype.h"
#include "shape/schedule/schedule.h"

#include <inttypes.h>

static void print_recipe(const rj_recipe *recipe, FILE *out) {
    if (recipe->work == RJ_WORK_COPY) {
        fprintf(out, "work      copy of %d-byte elements\n", rj_dtypes[recipe->dtype].bytes);
        return;
    }
    fprintf(out, "work      %s to", rj_dtypes[recipe->dtype].name);
    for (int i = 0; i < recipe->output_count; i++)
        fprintf(out, "%s %s %s", i ? "," : "", rj_stat_rows[recipe->stats[i]].name,
                rj_dtypes[recipe->out_dtypes[i]].name);
    if (recipe->correction != 0)
        fprintf(out, "; correction %.17g", recipe->correction);
    if (recipe->coeff != 0)
        fprintf(out, "; times %.17g", recipe->coeff);
    if (recipe->quantized)
        fprintf(out, "; scale %.17g and zero %d to scale %.17g and zero %d", recipe->in_scale,
                recipe->in_zero_point, recipe->out_scale, recipe->out_zero_point);
    fprintf(out, "%s%s\n", recipe->skip_nan ? "; skips NaN" : "",
            recipe->last_index ? "; last index" : "");
}

static void print_loops(const rj_plan *plan, const rj_panel *panel, FILE *out) {
    fprintf(out, "outputs   %" PRId64 ", from %" PRId64 " element%s each\n", plan->outputs,
            plan->count, plan->count == 1 ? "" : "s");
    for (int64_t i = plan->loop_count - 1; i >= 0; i--) {
        const rj_loop *loop = &plan->loops[i];
        const char *role = rj_is_reduced(loop) ? "reduced" : !panel && !loop->in ? "tiled" : "kept";
        fprintf(out, "loop      %-7s extent %" PRId64 ", in %" PRId64 ", out %" PRId64, role,
                loop->extent, loop->in, loop->out);
        if (loop->index)
            fprintf(out, ", index %" PRId64, loop->index);
        if (panel && panel->lanes[i] > 1)
            fprintf(out, ", %d lanes", panel->lanes[i]);
        fputc('\n', out);
    }
    if (plan->in_start || plan->out_start || plan->index_start)
        fprintf(out, "start     in %" PRId64 ", out %" PRId64 ", index %" PRId64 "\n",
                plan->in_start, plan->out_start, plan->index_start);
}

static void print_nest(const rj_reduce_schedule *schedule, FILE *out) {
    const char *separator = "";
    fputs("tallies   ", out);
    for (rj_tally tally = 0; tally < RJ_TALLY_END; tally++)
        if (rj_keeps(&schedule->numerics, tally)) {
            fprintf(out, "%s%s", separator, rj_tally_name(tally));
            separator = ", ";
        }
    fprintf(out, "%s\n", schedule->numerics.tallies ? "" : "none");
    fprintf(out, "panel     %d kept by %d reduced lanes, in %d chains of %d\n",
            schedule->panel.kept, schedule->panel.reduced, schedule->chains.vectors,
            schedule->chains.width);
    fprintf(out, "search    that is the cheapest of %d panels, by the cost model\n",
            schedule->panels_tried);
    fprintf(out, "strip     %" PRId64 " groups\n", schedule->strip_groups);
    fprintf(out, "blocks    %" PRId64 " of up to %" PRId64 " steps%s%s%s\n", schedule->blocks,
            schedule->block_steps, schedule->unrolls ? ", unrolled" : "",
            schedule->looks > 1 ? ", with a rare second look" : "",
            schedule->compensates ? ", merged with compensation" : "");
    if (schedule->stops_early)
        fputs("stops     once a result is settled\n", out);
    if (schedule->prefetch.near_bytes)
        fprintf(out, "prefetch  %" PRId64 " bytes ahead\n", schedule->prefetch.near_bytes);
    else if (schedule->prefetch.boxes)
        fprintf(out, "prefetch  %" PRId64 " blocks ahead, %s\n", schedule->prefetch.boxes,
                schedule->prefetch.step_bytes ? "in the order of memory" : "panel by panel");
}

void rj_schedule_print(const rj_schedule *schedule, FILE *out) {
    const bool reduces = schedule->form != RJ_FORM_COPY;
    print_recipe(&schedule->plan->recipe, out);
    print_loops(schedule->plan, reduces ? &schedule->reduce.panel : NULL, out);
    fprintf(out, "layout    %s form: %s\n", rj_forms[schedule->form].name,
            rj_forms[schedule->form].reason);
    if (schedule->units == 0)
        return;
    if (reduces)
        print_nest(&schedule->reduce, out);
    else
        rj_copy_schedule_print(&schedule->copy, out);
    fprintf(out, "threads   up to %" PRId64 ", on %" PRId64 " units of %" PRId64 " chunks\n",
            schedule->max_threads, schedule->units, schedule->chunks);
}
