/* When it pays to align stores at run time, to bypass the cache, and to prefetch. */
#include "shape/schedule/copy/memory.h"

#include "shape/schedule/copy/units.h"

enum {
    /* Skewing adds a panel to a loop, which so many must make up for. */
    MIN_SKEWED_PANELS = 8,
    /* Of output. While it stays in L3 a prefetch costs a tenth; beyond, it can halve the time. */
    PREFETCHED_BYTES = 16 << 20,
    /* A staged panel's runs are too short for the hardware to follow, so it gains sooner. */
    STAGED_PREFETCHED_BYTES = 4 << 20
};

/* A store that straddles two lines costs as much as two. */
static rj_copy_skew skew_of(const rj_plan *plan, const rj_copy_nest *nest) {
    const rj_copy_panel *panel = &nest->panel;
    int loop = 0;
    while (loop < plan->loop_count && plan->loops[loop].extent == panel->extents[loop])
        loop++;
    if (loop == plan->loop_count || panel->is_staged)
        return (rj_copy_skew){0};
    const int64_t out = plan->loops[loop].out;
    const int64_t even = out & -out;
    const int64_t period = panel->width / even;
    bool pays = period > 1 && panel->extents[loop] % period == 0 &&
                nest->cuts[loop].block >= MIN_SKEWED_PANELS * panel->extents[loop];
    for (int i = 0; i < panel->store_count; i++)
        pays &= panel->stores[i].out % panel->width == 0;
    if (!pays)
        return (rj_copy_skew){0};
    /* The odd part of the stride has an inverse modulo the period, which turns elements into steps.
     */
    int64_t inverse = 1;
    while (out / even % period * inverse % period != 1)
        inverse += 2;
    return (rj_copy_skew){loop, period, even * panel->element_bytes, inverse};
}

void rj_choose_skew(const rj_plan *plan, rj_copy_nest *nest) {
    nest->skew = skew_of(plan, nest);
}

/* Fetching the lines of an output that nobody will find in the cache only takes bandwidth. Stores
 * that bypass it must be aligned, and fill their lines one after another. */
static bool should_bypass_cache(const rj_plan *plan, const rj_tuning *tuning,
                                const rj_copy_nest *nest) {
    const rj_copy_panel *panel = &nest->panel;
    const int loop = nest->skew.loop;
    return tuning->arch == RJ_ARCH_X86 && rj_is_beyond_cache(plan, panel) &&
           nest->skew.period * panel->element_bytes == tuning->vector_bytes &&
           nest->panel_loops[0] == loop &&
           plan->loops[loop].out * panel->extents[loop] == panel->elements &&
           nest->cuts[loop].block * plan->loops[loop].out * panel->element_bytes >=
               RJ_COPY_UNIT_BYTES / 4;
}

void rj_choose_cache_use(const rj_plan *plan, const rj_tuning *tuning, rj_copy_nest *nest) {
    nest->bypasses_cache = should_bypass_cache(plan, tuning, nest);

    const rj_copy_panel *panel = &nest->panel;
    int64_t source_bytes = panel->element_bytes;
    for (int i = 0; i < plan->loop_count; i++)
        source_bytes *= plan->loops[i].in ? plan->loops[i].extent : 1;
    const bool pays = plan->outputs * panel->element_bytes >=
                      (panel->is_staged ? STAGED_PREFETCHED_BYTES : PREFETCHED_BYTES);
    nest->prefetches_output = pays && !nest->bypasses_cache;
    nest->prefetches_source = nest->prefetches_output && source_bytes > tuning->cached_bytes;
}
