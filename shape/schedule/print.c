/* Writes a plan and its schedule as lines of text. */
#include "shape/schedule/print.h"

#include "shape/base/dtype.h"

#include <inttypes.h>

/* The two arguments of "%" PRId64 " thing%s". */
#define COUNTED(count) (int64_t)(count), (count) == 1 ? "" : "s"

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
            COUNTED(plan->count));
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

static void print_reduction(const rj_reduce_schedule *schedule, FILE *out) {
    const char *separator = "";
    fputs("tallies   ", out);
    RJ_EACH_TALLY(tally, schedule->numerics.tallies) {
        fprintf(out, "%s%s", separator, rj_tally_name(tally));
        separator = ", ";
    }
    fprintf(out, "%s\n", schedule->numerics.tallies ? "" : "none");
    fprintf(out, "panel     %d kept by %d reduced lanes, in %" PRId64 " chain%s of %d\n",
            schedule->panel.kept, schedule->panel.reduced, COUNTED(schedule->chains.vectors),
            schedule->chains.width);
    fprintf(out, "search    that is the cheapest of %d panels, by the cost model\n",
            schedule->panels_tried);
    fprintf(out, "strip     %" PRId64 " group%s\n", COUNTED(schedule->strip_groups));
    fprintf(out, "blocks    %" PRId64 " of up to %" PRId64 " step%s%s%s\n", schedule->blocks,
            COUNTED(schedule->block_steps), schedule->unrolls ? ", unrolled" : "",
            schedule->compensates ? ", merged with compensation" : "");
    if (schedule->looks > 1)
        fprintf(out, "looks     %s, and up to %d more if that is not accurate\n",
                schedule->has_quick_look ? "a quick one" : "one", schedule->looks - 1);
    if (schedule->stops_early)
        fputs("stops     once a result is settled\n", out);
    if (schedule->prefetch.near_bytes)
        fprintf(out, "prefetch  %" PRId64 " bytes ahead\n", schedule->prefetch.near_bytes);
    else if (schedule->prefetch.boxes)
        fprintf(out, "prefetch  %" PRId64 " block%s ahead, %s\n", COUNTED(schedule->prefetch.boxes),
                schedule->prefetch.step_bytes ? "in the order of memory" : "panel by panel");
}

static void print_copy(const rj_copy_nest *nest, FILE *out) {
    const rj_copy_panel *panel = &nest->panel;
    if (panel->is_staged)
        fprintf(out, "%-10selements %d, staged in %d bytes%s\n", "panel", panel->elements,
                panel->staging.buffer_bytes, panel->staging.fetches ? ", fetched first" : "");
    else
        fprintf(out, "%-10selements %d, stores %d, lanes %d%s%s\n", "panel", panel->elements,
                panel->store_count, panel->width, panel->transposes ? ", transposed" : "",
                nest->bypasses_cache ? ", stored past the cache" : "");
    if (nest->prefetches_output)
        fprintf(out, "%-10sthe next unit's %s\n", "prefetch",
                nest->prefetches_source ? "source and output" : "output");
    const char *held = panel->is_staged ? ", from the buffer" : ", from registers";
    for (int i = 0; i < nest->panel_loop_count; i++) {
        const int loop = nest->panel_loops[i];
        fprintf(out, "%-10sloop %d: %" PRId64 " steps, %d at a time%s%s\n", "panels", loop,
                nest->cuts[loop].block, panel->extents[loop], i < nest->hoisted ? held : "",
                nest->skew.period && loop == nest->skew.loop ? ", aligned at run time" : "");
    }
    for (int i = 0; i < nest->digit_count; i++)
        fprintf(out, "%-10sloop %d: %" PRId64 "\n", "blocks", nest->digits[i],
                nest->cuts[nest->digits[i]].blocks);
}

void rj_schedule_print(const rj_schedule *schedule, FILE *out) {
    const bool reduces = schedule->form != RJ_FORM_COPY;
    print_recipe(&schedule->plan->recipe, out);
    print_loops(schedule->plan, reduces ? &schedule->reduce.panel : NULL, out);
    fprintf(out, "layout    %s form: %s\n", rj_forms[schedule->form].name,
            rj_forms[schedule->form].layout);
    if (schedule->units == 0)
        return;
    if (reduces)
        print_reduction(&schedule->reduce, out);
    else
        print_copy(&schedule->copy.nest, out);
    fprintf(out, "threads   up to %" PRId64 ", on %" PRId64 " unit%s of %" PRId64 " chunk%s\n",
            schedule->max_threads, COUNTED(schedule->units), COUNTED(schedule->chunks));
}
