/* Writes a plan and its schedule as lines of text. */
#include "shape/schedule/print.h"

#include "shape/base/dtype.h"
#include "shape/op/text.h"
#include "shape/schedule/reduce/transpose.h"
#include "shape/schedule/variants.h"

#include <inttypes.h>

/* The two arguments of "%" PRId64 " thing%s". */
#define COUNTED(count) (int64_t)(count), (count) == 1 ? "" : "s"

static void print_storage(const rj_recipe *recipe, FILE *out) {
    RJ_EACH_OPERAND(operand, recipe) {
        const rj_storage storage = recipe->storage[operand];
        if (storage.input || storage.is_swapped || storage.is_packed)
            fprintf(out, "input     %d, the %s: %s%s%s\n", storage.input, rj_operand_name(operand),
                    rj_dtype_name(rj_operand_dtype(recipe, operand)),
                    storage.is_swapped ? ", byte-swapped" : "",
                    storage.is_packed ? ", with strides in bytes" : "");
    }
}

static void print_norm(const rj_recipe *recipe, FILE *out) {
    const rj_norm_row *row = &rj_norm_rows[recipe->norm];
    fprintf(out, "work      %s to", rj_dtypes[recipe->dtype].name);
    for (int i = 0; i < recipe->output_count; i++)
        fprintf(out, "%s %s %s", i ? "," : "", i ? row->stat_names[i - 1] : row->name,
                rj_dtypes[recipe->out_dtypes[i]].name);
    fprintf(out, "; %s %s%.17g%s\n", rj_is_softmax(recipe->norm) ? "scale" : "eps",
            recipe->negates ? "-" : "", recipe->parameter.real,
            recipe->skip_nan ? "; skips NaN" : "");
    print_storage(recipe, out);
}

static void print_quantiles(const rj_plan *plan, FILE *out) {
    const rj_recipe *recipe = &plan->recipe;
    const rj_quantiles quantiles = rj_plan_quantiles(plan);
    fprintf(out, "work      %s to quantiles %s; q ", rj_dtypes[recipe->dtype].name,
            rj_dtypes[recipe->out_dtypes[0]].name);
    rj_quantiles_print(&quantiles, out);
    fprintf(out, "; %s%s%s\n", rj_method_name(recipe->method), recipe->is_of_times ? "; times" : "",
            recipe->skip_nan ? "; skips NaN" : "");
    print_storage(recipe, out);
}

static void print_recipe(const rj_plan *plan, FILE *out) {
    const rj_recipe *recipe = &plan->recipe;
    if (rj_selects(recipe)) {
        print_quantiles(plan, out);
        return;
    }
    if (recipe->work == RJ_WORK_NORMALIZE) {
        print_norm(recipe, out);
        return;
    }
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
    if (recipe->parameter_source)
        fprintf(out, "; initial %.17g", recipe->parameter.real);
    fprintf(out, "%s%s%s\n", recipe->is_of_times ? "; times" : "",
            recipe->skip_nan ? "; skips NaN" : "", recipe->last_index ? "; last index" : "");
    print_storage(recipe, out);
}

/* "384 * shape[1]" */
static void print_number(const char *before, int64_t known, rj_unknowns unknowns, FILE *out) {
    const bool shows_known = !unknowns || known != 1;
    fputs(before, out);
    if (shows_known)
        fprintf(out, "%" PRId64, known);
    for (int bit = 0, shown = shows_known; bit < RJ_UNKNOWN_BITS; bit++)
        if (unknowns >> bit & 1)
            fprintf(out, "%s%s[%d]", shown++ ? " * " : "",
                    bit < RJ_MAX_FLEXIBLE_RANK ? "shape" : "strides",
                    bit < RJ_MAX_FLEXIBLE_RANK ? bit : bit - RJ_MAX_FLEXIBLE_RANK);
}

void rj_loop_print(const rj_plan *plan, int loop, FILE *out) {
    const rj_loop_unknowns unknowns = rj_unknowns_of(plan, loop);
    print_number("extent ", plan->loops[loop].extent, unknowns.extent, out);
    print_number(", in ", plan->loops[loop].in, unknowns.in, out);
    RJ_EACH_SIDE(side, &plan->recipe) {
        fprintf(out, ", %s", rj_operand_name(side));
        print_number(" ", plan->loops[loop].sides[side], unknowns.sides[side], out);
    }
    if (plan->recipe.norm)
        print_number(", out ", plan->loops[loop].result, unknowns.result, out);
    if (!rj_only_marks_kept(&plan->recipe))
        print_number(plan->recipe.norm ? ", stats " : ", out ", plan->loops[loop].out, unknowns.out,
                     out);
}

static void print_size(const rj_plan *plan, FILE *out) {
    rj_unknowns kept = 0;
    rj_unknowns reduced = 0;
    for (int i = 0; i < plan->loop_count; i++)
        *(rj_is_reduced(&plan->loops[i]) ? &reduced : &kept) |= rj_unknowns_of(plan, i).extent;
    print_number(plan->recipe.norm ? "slices    " : "outputs   ", plan->outputs, kept, out);
    print_number(plan->recipe.norm ? ", of " : ", from ", plan->count, reduced, out);
    fprintf(out, " element%s each\n", plan->count == 1 && !reduced ? "" : "s");
}

static void print_starts(const rj_plan *plan, FILE *out) {
    bool any = plan->out_start || plan->index_start;
    RJ_EACH_OPERAND(operand, &plan->recipe)
        any |= plan->in_starts[operand] != 0;
    if (!any)
        return;
    fprintf(out, "start     in %" PRId64, plan->in_starts[RJ_OPERAND_DATA]);
    RJ_EACH_SIDE(side, &plan->recipe)
        fprintf(out, ", %s %" PRId64, rj_operand_name(side), plan->in_starts[side]);
    if (plan->recipe.norm)
        fprintf(out, ", out %" PRId64 ", stats %" PRId64 "\n", plan->result_start, plan->out_start);
    else
        fprintf(out, ", out %" PRId64 ", index %" PRId64 "\n", plan->out_start, plan->index_start);
}

/* `panel` is NULL if there is none to show. */
static void print_plan(const rj_plan *plan, const rj_panel *panel, rj_form form, FILE *out) {
    print_recipe(plan, out);
    print_size(plan, out);
    for (int i = plan->loop_count - 1; i >= 0; i--) {
        const rj_loop *loop = &plan->loops[i];
        const bool is_tiled = form == RJ_FORM_COPY && !loop->in;
        fprintf(out, "loop      %-7s ",
                rj_is_reduced(loop) ? "reduced"
                : is_tiled          ? "tiled"
                                    : "kept");
        rj_loop_print(plan, i, out);
        if (loop->index && !plan->recipe.norm)
            print_number(", index ", loop->index, rj_unknowns_of(plan, i).index, out);
        if (panel && panel->lanes[i] > 1)
            fprintf(out, ", %d lanes", panel->lanes[i]);
        fputc('\n', out);
    }
    print_starts(plan, out);
    fprintf(out, "layout    %s form: %s\n", rj_forms[form].name, rj_forms[form].layout);
}

static void print_cuts(const rj_reduce_schedule *schedule, FILE *out) {
    if (!schedule->variant)
        fprintf(out, "strip     %" PRId64 " group%s\n", COUNTED(schedule->strip_groups));
    if (schedule->variant && schedule->blocks > 1)
        fputs("blocks    each", out);
    else
        fprintf(out, "blocks    %" PRId64, schedule->blocks);
    fprintf(out, " of up to %" PRId64 " step%s%s%s\n", COUNTED(schedule->block_steps),
            schedule->unrolls ? ", unrolled" : "",
            schedule->compensates ? ", merged with compensation" : "");
    if (schedule->streams > 1)
        fprintf(out, "streams   %d%s\n", schedule->streams,
                schedule->parks ? ", with each lap across the strip" : "");
    if (schedule->skips_masked_rows)
        fputs("skips     the rows that are masked out\n", out);
    if (schedule->panel.streams > 1)
        fprintf(out, "streams   %d, of whole slices\n", schedule->panel.streams);
    if (rj_transposes(schedule))
        fputs("stores    are transposed: units follow the output\n", out);
}

static void print_prefetch(const rj_prefetch *fetch, FILE *out) {
    if (fetch->kind == RJ_FETCH_NEXT_ROW)
        fputs("prefetch  the next row\n", out);
    else if (fetch->kind == RJ_FETCH_NEXT_BOX)
        fputs("prefetch  the next block\n", out);
    else if (fetch->kind == RJ_FETCH_LATER_BOX)
        fprintf(out, "prefetch  %" PRId64 " block%s ahead, in the order of memory\n",
                COUNTED(fetch->ahead));
    else if (fetch->kind != RJ_FETCH_NOTHING)
        fprintf(out, "prefetch  %" PRId64 " bytes ahead%s\n", fetch->ahead,
                fetch->kind == RJ_FETCH_ALONG_RUNS ? ", in each run" : "");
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
    if (schedule->plan->candidate)
        fprintf(out, "search    that is candidate %d", schedule->plan->candidate);
    else
        fputs("search    that is the cheapest", out);
    fprintf(out, " of %d panels, by the cost model\n", schedule->panels_tried);
    print_cuts(schedule, out);
    if (schedule->looks > 1)
        fprintf(out, "looks     %s, and up to %d more if that is not accurate\n",
                schedule->has_quick_look ? "a quick one" : "one", schedule->looks - 1);
    if (schedule->stops_steps || (schedule->searches && schedule->blocks > 1))
        fprintf(out, "stops     after the %s that settles it\n",
                schedule->stops_steps ? "step" : "block");
    print_prefetch(&schedule->prefetch, out);
}

static void print_write(const rj_normalize_schedule *schedule, FILE *out) {
    const rj_packing vectors = schedule->panel.vectors;
    fprintf(out, "write     %" PRId64 " lane%s, in %" PRId64 " vector%s of %d, in f%d%s%s\n",
            COUNTED(vectors.lanes), COUNTED(vectors.vectors), vectors.width, schedule->real_bits,
            schedule->terms ? ", from the terms that were kept" : "",
            schedule->may_bypass_cache ? "; past the cache if it can" : "");
}

static void print_selection(const rj_select_schedule *s, FILE *out) {
    fprintf(out, "keys      i%d, in vectors of %d%s\n", s->key_bits, s->lanes,
            s->tile > 1 ? ", transposed as they are loaded" : "");
    if (s->is_network)
        fprintf(out, "network   a slice in each lane, of up to %" PRId64 " row%s; %s\n",
                COUNTED(s->most_count),
                s->picks_from_registers ? "unrolled and pruned"
                : s->unrolls            ? "unrolled"
                                        : "in loops");
    else
        fprintf(out, "scan      up to %" PRId64 " slice%s at a time; %s\n",
                COUNTED(s->batch_groups * s->slices),
                !s->may_sift  ? "held whole"
                : s->may_hold ? "held whole if they fit, or else sifted"
                              : "sifted in passes");
}

static void print_slices(const rj_schedule *schedule, FILE *out) {
    if (rj_selects(&schedule->plan->recipe)) {
        print_selection(&schedule->select, out);
        return;
    }
    print_reduction(&schedule->reduce, out);
    if (schedule->plan->recipe.work == RJ_WORK_NORMALIZE)
        print_write(&schedule->normalize, out);
}

static void print_copy(const rj_copy_nest *nest, bool is_variant, FILE *out) {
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
    if (is_variant)
        return;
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
    const bool has_panel = reduces && !rj_selects(&schedule->plan->recipe);
    print_plan(schedule->plan, has_panel ? &schedule->reduce.panel : NULL, schedule->form, out);
    if (schedule->units == 0)
        return;
    if (reduces)
        print_slices(schedule, out);
    else
        print_copy(&schedule->copy.nest, false, out);
    fprintf(out, "threads   up to %" PRId64 ", on %" PRId64 " unit%s of %" PRId64 " chunk%s\n",
            schedule->max_threads, COUNTED(schedule->units), COUNTED(schedule->chunks));
}

static void print_ranges(const rj_plan *plan, const rj_variant *variant, FILE *out) {
    const char *before = "for ";
    for (int i = plan->loop_count - 1; i >= 0; i--) {
        const bool is_bounded = variant->most[i] < RJ_MAX_ELEMENTS;
        const rj_unknowns unknowns = rj_unknowns_of(plan, i).extent;
        if (!unknowns || (!is_bounded && variant->least[i] <= plan->loops[i].extent))
            continue;
        print_number(before, plan->loops[i].extent, unknowns, out);
        fprintf(out, " from %" PRId64, variant->least[i]);
        if (is_bounded)
            fprintf(out, " to %" PRId64, variant->most[i]);
        before = ", and ";
    }
    if (*before == 'f')
        fputs(variant->typical.count == 0 ? "for empty slices" : "for every call", out);
}

void rj_variants_print(const rj_plan *plan, const rj_tuning *tuning, rj_schedule *room, FILE *out) {
    print_plan(plan, NULL, rj_form_of(plan, tuning), out);
    rj_variants variants;
    rj_variants_begin(plan, tuning, &variants);
    for (int number = 1; plan->outputs > 0 && rj_variants_next(&variants, room); number++) {
        fprintf(out, "variant   %d, ", number);
        print_ranges(plan, room->variant, out);
        fputc('\n', out);
        if (plan->recipe.work == RJ_WORK_COPY)
            print_copy(&room->copy.nest, true, out);
        else if (room->plan->count > 0 || rj_selects(&plan->recipe))
            print_slices(room, out);
    }
}
