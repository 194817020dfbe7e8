#include "shape/schedule/copy/copy_schedule.h"

#include "shape/base/arith.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum {
    /* Of output: long enough for the hardware to prefetch, and to hide the unit's own cost. */
    UNIT_BYTES = 64 << 10,
    /* Spreads the cost of filling a buffer, and two such units still fit the smallest L2. */
    STAGED_UNIT_BYTES = 2 * UNIT_BYTES,
    /* Of output. While it stays in L3 a prefetch costs a tenth; beyond, it can halve the time. */
    PREFETCHED_BYTES = 16 << 20,
    /* A staged panel's runs are too short for the hardware to follow, so it gains sooner. */
    STAGED_PREFETCHED_BYTES = 4 << 20,
    /* Of a source that is repeated: it stays in L1 while the output of a repeat passes through. */
    STRIP_BYTES = 8 << 10,
    /* A unit reads this much in a row where the source allows, so that it uses up its lines. */
    SOURCE_RUN_BYTES = 4 * RJ_LINE_BYTES,
    /* Skewing adds a panel to a panel_loop, which so many must make up for. */
    MIN_SKEWED_PANELS = 8,
    /* Spreads the cost of a panel's loads, and each repeat is one more stream of stores. */
    HELD_REPEATS = 4,
    /* An output beyond the last cache is gone before anyone reads it, so fetching its lines only
     * takes bandwidth. */
    UNCACHED_BYTES = 32 << 20
};

/* The loop that repeats a panel from its registers, where loading it takes longer than storing it;
 * or else -1. */
static int repeating_loop(const rj_plan *plan, const rj_copy_panel *panel) {
    if (panel->load_cost <= panel->store_cost)
        return -1;
    for (int i = 0; i < plan->loop_count; i++)
        if (plan->loops[i].in == 0 && plan->loops[i].extent > panel->extents[i])
            return i;
    return -1;
}

/* Blocks */

static int64_t unit_elements(const rj_plan *plan, const rj_copy_schedule *schedule) {
    int64_t elements = 1;
    for (int i = 0; i < plan->loop_count; i++)
        elements *= schedule->cuts[i].block;
    return elements;
}

/* Lengthens a loop's blocks to about `wanted` steps, as far as the unit has room. */
static void grow(const rj_plan *plan, rj_copy_schedule *schedule, int loop, int64_t wanted,
                 int64_t unit_bytes) {
    rj_copy_cut *cut = &schedule->cuts[loop];
    const int64_t extent = plan->loops[loop].extent;
    const int64_t panel = schedule->panel.extents[loop];
    const int64_t step_bytes =
        unit_elements(plan, schedule) / cut->block * schedule->panel.element_bytes;
    const int64_t most = rj_min(wanted, unit_bytes / step_bytes);
    if (most <= cut->block)
        return;
    const int64_t even = rj_ceil_div(extent, rj_ceil_div(extent, most));
    cut->block = rj_ceil_div(even, panel) * panel;
}

static bool is_beyond_cache(const rj_plan *plan, const rj_copy_panel *panel) {
    return plan->outputs * panel->element_bytes >= UNCACHED_BYTES;
}

/* How much of a loop a unit should take. Strips gain nothing where memory sets the pace, or where
 * the panel must be transposed again. */
static int64_t wanted_block(const rj_plan *plan, const rj_copy_schedule *schedule, int loop) {
    const rj_copy_panel *panel = &schedule->panel;
    bool repeated = false;
    int64_t step_bytes = panel->element_bytes;
    for (int i = 0; i < plan->loop_count; i++) {
        repeated |= i > loop && plan->loops[i].in == 0;
        if (i != loop && plan->loops[i].in != 0)
            step_bytes *= schedule->cuts[i].block;
    }
    if (!repeated || plan->loops[loop].in == 0 || panel->transposes || is_beyond_cache(plan, panel))
        return plan->loops[loop].extent;
    return STRIP_BYTES / step_bytes;
}

static void cut_loops(const rj_plan *plan, rj_copy_schedule *schedule) {
    const rj_copy_panel *panel = &schedule->panel;
    for (int i = 0; i < plan->loop_count; i++)
        schedule->cuts[i].block = panel->extents[i];
    const int sharing = repeating_loop(plan, panel);
    if (sharing >= 0)
        grow(plan, schedule, sharing, HELD_REPEATS, UNIT_BYTES);
    for (int i = 0; panel->is_staged && i < plan->loop_count; i++)
        if (plan->loops[i].in == 0)
            grow(plan, schedule, i, plan->loops[i].extent, STAGED_UNIT_BYTES);
    for (int i = 0; i < plan->loop_count; i++)
        if (plan->loops[i].in != 0)
            grow(plan, schedule, i,
                 SOURCE_RUN_BYTES / panel->element_bytes / llabs(plan->loops[i].in), UNIT_BYTES);
    for (int i = 0; i < plan->loop_count; i++)
        grow(plan, schedule, i, wanted_block(plan, schedule, i), UNIT_BYTES);

    schedule->units = 1;
    for (int i = 0; i < plan->loop_count; i++) {
        rj_copy_cut *cut = &schedule->cuts[i];
        cut->blocks = (plan->loops[i].extent - panel->extents[i]) / cut->block + 1;
        if (cut->blocks == 1)
            cut->block = plan->loops[i].extent;
        schedule->units *= cut->blocks;
    }
}

/* Order */

/* Units that read the same source follow one another, while it is in the cache. */
static void order_digits(const rj_plan *plan, rj_copy_schedule *schedule) {
    for (int moves = 0; moves < 2; moves++)
        for (int i = 0; i < plan->loop_count; i++)
            if (schedule->cuts[i].blocks > 1 && (plan->loops[i].in != 0) == moves)
                schedule->digits[schedule->digit_count++] = i;
}

static void move_innermost(rj_copy_schedule *schedule, int loop) {
    for (int i = schedule->panel_loop_count - 1; i > 0; i--)
        if (schedule->panel_loops[i] == loop) {
            schedule->panel_loops[i] = schedule->panel_loops[i - 1];
            schedule->panel_loops[i - 1] = loop;
        }
}

/* Stores go in the order of the output, unless the loads gain by another. A transposing panel reads
 * parts of many lines, which may all fall into one set of the cache, so it finishes them first. */
static void order_panel_loops(const rj_plan *plan, rj_copy_schedule *schedule) {
    const rj_copy_panel *panel = &schedule->panel;
    for (int i = 0; i < plan->loop_count; i++) {
        const rj_copy_cut *cut = &schedule->cuts[i];
        if (rj_max(cut->block, rj_copy_last_block(&plan->loops[i], cut)) > panel->extents[i])
            schedule->panel_loops[schedule->panel_loop_count++] = i;
        if (panel->transposes && panel->extents[i] > 1)
            move_innermost(schedule, i);
    }
    for (int i = plan->loop_count - 1; panel->is_staged && i >= 0; i--)
        if (plan->loops[i].in == 0)
            move_innermost(schedule, i);
    move_innermost(schedule, repeating_loop(plan, panel));
    while (schedule->hoisted < schedule->panel_loop_count &&
           plan->loops[schedule->panel_loops[schedule->hoisted]].in == 0)
        schedule->hoisted++;
}

/* Alignment */

/* A store that straddles two lines costs as much as two. */
static rj_copy_skew choose_skew(const rj_plan *plan, const rj_copy_schedule *schedule) {
    const rj_copy_panel *panel = &schedule->panel;
    int loop = 0;
    while (loop < plan->loop_count && plan->loops[loop].extent == panel->extents[loop])
        loop++;
    if (loop == plan->loop_count || panel->is_staged)
        return (rj_copy_skew){0};
    const int64_t out = plan->loops[loop].out;
    const int64_t even = out & -out;
    const int64_t period = panel->width / even;
    bool pays = period > 1 && panel->extents[loop] % period == 0 &&
                schedule->cuts[loop].block >= MIN_SKEWED_PANELS * panel->extents[loop];
    for (int i = 0; i < panel->store_count; i++)
        pays &= panel->stores[i].out % panel->width == 0;
    if (!pays)
        return (rj_copy_skew){0};
    int64_t inverse = 1;
    while (out / even % period * inverse % period != 1)
        inverse += 2;
    return (rj_copy_skew){loop, period, even * panel->element_bytes, inverse};
}

/* Streaming stores must be aligned, and fill their lines one after another. */
static bool should_bypass_cache(const rj_plan *plan, const rj_tuning *tuning,
                                const rj_copy_schedule *schedule) {
    const rj_copy_panel *panel = &schedule->panel;
    const int loop = schedule->skew.loop;
    return tuning->arch == RJ_ARCH_X86 && is_beyond_cache(plan, panel) &&
           schedule->skew.period * panel->element_bytes == tuning->vector_bytes &&
           schedule->panel_loops[0] == loop &&
           plan->loops[loop].out * panel->extents[loop] == panel->elements &&
           schedule->cuts[loop].block * plan->loops[loop].out * panel->element_bytes >=
               UNIT_BYTES / 4;
}

static void choose_prefetches(const rj_plan *plan, rj_copy_schedule *schedule) {
    const rj_copy_panel *panel = &schedule->panel;
    int64_t source_bytes = panel->element_bytes;
    for (int i = 0; i < plan->loop_count; i++)
        source_bytes *= plan->loops[i].in ? plan->loops[i].extent : 1;
    const bool pays = plan->outputs * panel->element_bytes >=
                      (panel->is_staged ? STAGED_PREFETCHED_BYTES : PREFETCHED_BYTES);
    schedule->prefetches_output = pays && !schedule->bypasses_cache;
    schedule->prefetches_source = schedule->prefetches_output && source_bytes > RJ_CACHED_BYTES;
}

static double estimate_cycles(const rj_plan *plan, const rj_tuning *tuning,
                              const rj_copy_schedule *schedule) {
    const rj_copy_panel *panel = &schedule->panel;
    const double cost = panel->store_cost + (schedule->hoisted ? 0 : panel->load_cost);
    return (double)plan->outputs * fmax(cost / panel->elements / tuning->ops_per_cycle,
                                        (double)panel->element_bytes / RJ_BYTES_PER_CYCLE);
}

void rj_schedule_stage(const rj_plan *plan, const rj_tuning *tuning, rj_copy_schedule *schedule) {
    *schedule = (rj_copy_schedule){.panel = rj_copy_panel_choose(plan, tuning), .units = 1};
    for (int i = 0; i < plan->loop_count; i++)
        schedule->cuts[i] = (rj_copy_cut){plan->loops[i].extent, 1};
    order_panel_loops(plan, schedule);
    schedule->skew = choose_skew(plan, schedule);
    schedule->cycles = estimate_cycles(plan, tuning, schedule);
}

void rj_schedule_copy(const rj_plan *plan, const rj_tuning *tuning, rj_copy_schedule *schedule) {
    const rj_copy_panel direct = rj_copy_panel_choose(plan, tuning);
    *schedule = (rj_copy_schedule){.panel = rj_copy_stage_panel(plan, tuning, &direct)};
    cut_loops(plan, schedule);
    order_digits(plan, schedule);
    order_panel_loops(plan, schedule);
    schedule->skew = choose_skew(plan, schedule);
    schedule->bypasses_cache = should_bypass_cache(plan, tuning, schedule);
    choose_prefetches(plan, schedule);
    schedule->cycles = estimate_cycles(plan, tuning, schedule);
}

void rj_copy_schedule_print(const rj_copy_schedule *schedule, FILE *out) {
    const rj_copy_panel *panel = &schedule->panel;
    if (panel->is_staged)
        fprintf(out, "%-10selements %d, staged in %d bytes%s\n", "panel", panel->elements,
                panel->staging.buffer_bytes, panel->staging.fetches ? ", fetched first" : "");
    else
        fprintf(out, "%-10selements %d, stores %d, lanes %d%s%s\n", "panel", panel->elements,
                panel->store_count, panel->width, panel->transposes ? ", transposed" : "",
                schedule->bypasses_cache ? ", stored past the cache" : "");
    if (schedule->prefetches_output)
        fprintf(out, "%-10sthe next unit's %s\n", "prefetch",
                schedule->prefetches_source ? "source and output" : "output");
    const char *held = panel->is_staged ? ", from the buffer" : ", from registers";
    for (int i = 0; i < schedule->panel_loop_count; i++) {
        const int loop = schedule->panel_loops[i];
        fprintf(out, "%-10sloop %d: %" PRId64 " steps, %d at a time%s%s\n", "panels", loop,
                schedule->cuts[loop].block, panel->extents[loop], i < schedule->hoisted ? held : "",
                schedule->skew.period && loop == schedule->skew.loop ? ", aligned at run time"
                                                                     : "");
    }
    for (int i = 0; i < schedule->digit_count; i++)
        fprintf(out, "%-10sloop %d: %" PRId64 "\n", "blocks", schedule->digits[i],
                schedule->cuts[schedule->digits[i]].blocks);
}
