/* Grows a unit from one panel, loop by loop, in the order of what gains most. */
#include "shape/schedule/copy/units.h"

#include "shape/base/arith.h"

#include <stdlib.h>

enum {
    /* A larger unit pays for filling the buffers, and two such still fit the smallest L2. */
    STAGED_UNIT_BYTES = 2 * RJ_COPY_UNIT_BYTES,
    /* Of a source that is repeated: it stays in L1 while the output of a repeat passes through. */
    REPEATED_SOURCE_BYTES = 8 << 10,
    /* A unit reads this much in a row where the source allows, so that it uses up its lines. */
    SOURCE_RUN_BYTES = 4 * RJ_LINE_BYTES,
    /* So many repeats share a panel's loads. Each is one more place that is being written. */
    HELD_REPEATS = 4,
    LAST_CACHE_BYTES = 32 << 20
};

int rj_repeating_loop(const rj_plan *plan, const rj_copy_panel *panel) {
    if (panel->load_cost <= panel->store_cost)
        return -1;
    for (int i = 0; i < plan->loop_count; i++)
        if (plan->loops[i].in == 0 && plan->loops[i].extent > panel->extents[i])
            return i;
    return -1;
}

static int64_t unit_elements(const rj_plan *plan, const rj_copy_nest *nest) {
    int64_t elements = 1;
    for (int i = 0; i < plan->loop_count; i++)
        elements *= nest->cuts[i].block;
    return elements;
}

/* Lengthens a loop's blocks to about `wanted` steps, as far as the unit has room. */
static void grow(const rj_plan *plan, rj_copy_nest *nest, int loop, int64_t wanted,
                 int64_t unit_bytes) {
    rj_copy_cut *cut = &nest->cuts[loop];
    const int64_t extent = plan->loops[loop].extent;
    const int64_t panel = nest->panel.extents[loop];
    const int64_t step_bytes = unit_elements(plan, nest) / cut->block * nest->panel.element_bytes;
    const int64_t most = rj_min(wanted, unit_bytes / step_bytes);
    if (most <= cut->block)
        return;
    const int64_t even = rj_ceil_div(extent, rj_ceil_div(extent, most));
    cut->block = rj_ceil_div(even, panel) * panel;
}

bool rj_is_beyond_cache(const rj_plan *plan, const rj_copy_panel *panel) {
    return plan->outputs * panel->element_bytes >= LAST_CACHE_BYTES;
}

/* How much of a loop a unit should take. Keeping a repeated source short gains nothing where memory
 * sets the pace, or where the panel must be transposed again. */
static int64_t wanted_block(const rj_plan *plan, const rj_copy_nest *nest, int loop) {
    const rj_copy_panel *panel = &nest->panel;
    bool repeated = false;
    int64_t step_bytes = panel->element_bytes;
    for (int i = 0; i < plan->loop_count; i++) {
        repeated |= i > loop && plan->loops[i].in == 0;
        if (i != loop && plan->loops[i].in != 0)
            step_bytes *= nest->cuts[i].block;
    }
    if (!repeated || plan->loops[loop].in == 0 || panel->transposes ||
        rj_is_beyond_cache(plan, panel))
        return plan->loops[loop].extent;
    return REPEATED_SOURCE_BYTES / step_bytes;
}

void rj_cut_units(const rj_plan *plan, rj_copy_nest *nest) {
    const rj_copy_panel *panel = &nest->panel;
    for (int i = 0; i < plan->loop_count; i++)
        nest->cuts[i].block = panel->extents[i];
    const int repeating = rj_repeating_loop(plan, panel);
    if (repeating >= 0)
        grow(plan, nest, repeating, HELD_REPEATS, RJ_COPY_UNIT_BYTES);
    for (int i = 0; panel->is_staged && i < plan->loop_count; i++)
        if (plan->loops[i].in == 0)
            grow(plan, nest, i, plan->loops[i].extent, STAGED_UNIT_BYTES);
    for (int i = 0; i < plan->loop_count; i++)
        if (plan->loops[i].in != 0)
            grow(plan, nest, i, SOURCE_RUN_BYTES / panel->element_bytes / llabs(plan->loops[i].in),
                 RJ_COPY_UNIT_BYTES);
    for (int i = 0; i < plan->loop_count; i++)
        grow(plan, nest, i, wanted_block(plan, nest, i), RJ_COPY_UNIT_BYTES);

    nest->units = 1;
    for (int i = 0; i < plan->loop_count; i++) {
        rj_copy_cut *cut = &nest->cuts[i];
        cut->blocks = (plan->loops[i].extent - panel->extents[i]) / cut->block + 1;
        if (cut->blocks == 1)
            cut->block = plan->loops[i].extent;
        nest->units *= cut->blocks;
    }
}

void rj_cut_one_unit(const rj_plan *plan, rj_copy_nest *nest) {
    for (int i = 0; i < plan->loop_count; i++)
        nest->cuts[i] = (rj_copy_cut){plan->loops[i].extent, 1};
    nest->units = 1;
}

void rj_leave_units_to_calls(const rj_plan *plan, rj_copy_nest *nest) {
    rj_cut_one_unit(plan, nest);
    const int64_t source_bytes = nest->panel.elements * nest->panel.element_bytes;
    bool is_repeated = false;
    for (int i = 0; i < plan->loop_count; i++) {
        nest->cuts[i].blocks += nest->panel.extents[i] < plan->loops[i].extent;
        nest->most_panels[i] = RJ_MAX_ELEMENTS;
        is_repeated |= i > 0 && plan->loops[i].in == 0;
    }
    if (is_repeated && plan->loops[0].in != 0)
        nest->most_panels[0] = REPEATED_SOURCE_BYTES / source_bytes;
}
