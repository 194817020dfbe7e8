/* The candidates for a copy's panel, their loads and stores, and what each costs. */
#include "shape/schedule/copy/panel.h"

#include "shape/base/arith.h"
#include "shape/base/dtype.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    /* Every target interleaves two vectors in one instruction, within pieces of this size. */
    SQUARE_BYTES = 16,
    /* Each window takes about three instructions, so this bounds the time to compile. */
    MAX_WINDOWS = 64,
    /* Keeps the stores of a long row busy; a larger panel would be harder to align. */
    ROW_STORES = 4,
    /* A core retires about one store a cycle, and two simple operations. */
    STORE_COST = 2,
    /* Of counting a panel, most of which hides behind its stores, and of entering a loop. */
    STEP_COST = 1,
    ENTRY_COST = 4
};

/* A later candidate is more code, so it must be clearly cheaper. */
static const double worthwhile = 0.93;

typedef struct {
    const rj_plan *plan;
    const rj_tuning *tuning;
    int element_bytes;
    int lanes;
    rj_copy_panel best;
    double best_cost;
} search;

/* The elements of a box */

typedef struct {
    int64_t in;
    int64_t out;
} place;

static place place_of(const rj_copy_panel *panel, const rj_plan *plan, int element) {
    place at = {0};
    for (int i = 0; element > 0; element /= panel->extents[i++]) {
        at.in += element % panel->extents[i] * plan->loops[i].in;
        at.out += element % panel->extents[i] * plan->loops[i].out;
    }
    return at;
}

static int element_loaded(const rj_copy_panel *panel, int store, int lane) {
    if (!panel->transposes)
        return panel->stores[store].first + lane;
    const int column = lane % panel->store_count;
    return panel->stores[column].first + lane - column + store;
}

rj_gather rj_copy_panel_gather(const rj_copy_panel *panel, const rj_plan *plan, int store) {
    rj_gather gather = {.width = panel->width, .element_bytes = panel->element_bytes};
    for (int i = 0; i < plan->loop_count; i++) {
        const int64_t reach = (panel->extents[i] - 1) * plan->loops[i].in;
        gather.low += rj_min(reach, 0);
        gather.high += rj_max(reach, 0);
    }
    for (int lane = 0; lane < panel->width; lane++)
        gather.offsets[lane] = place_of(panel, plan, element_loaded(panel, store, lane)).in;
    return gather;
}

/* Candidates */

static rj_copy_panel single_element(const search *s) {
    rj_copy_panel panel = {.elements = 1, .element_bytes = s->element_bytes};
    for (int i = 0; i < RJ_MAX_LOOPS; i++)
        panel.extents[i] = 1;
    return panel;
}

static void stretch(rj_copy_panel *panel, int loop, int64_t extent) {
    panel->extents[loop] = (int)extent;
    panel->elements *= (int)extent;
}

/* Covers each `run` of neighbouring outputs with stores, of which the last overlaps. */
static bool lay_stores(const search *s, rj_copy_panel *panel, int run) {
    panel->width = (int)rj_min(s->lanes, rj_floor_pow2(run));
    if (panel->elements / run * rj_ceil_div(run, panel->width) > RJ_MAX_STORES)
        return false;
    for (int start = 0; start < panel->elements; start += run)
        for (int done = 0; done < run; done += panel->width) {
            const int first = start + (int)rj_min(done, run - panel->width);
            panel->stores[panel->store_count++] =
                (rj_copy_store){.first = first, .out = place_of(panel, s->plan, first).out};
        }
    panel->store_cost = STORE_COST * panel->store_count;
    return true;
}

static bool lay_loads(const search *s, rj_copy_panel *panel) {
    rj_gather gathers[RJ_MAX_STORES];
    int window_count = 0;
    for (int i = 0; i < panel->store_count; i++) {
        gathers[i] = rj_copy_panel_gather(panel, s->plan, i);
        int same = 0;
        while (memcmp(gathers[same].offsets, gathers[i].offsets, sizeof gathers[i].offsets) != 0)
            same++;
        panel->stores[i].vector = same;
        if (same == i) {
            const rj_windows windows = rj_choose_windows(&gathers[i], s->tuning);
            window_count += windows.count;
            panel->load_cost += windows.cost;
        }
    }
    if (panel->transposes)
        panel->load_cost += panel->store_count * rj_floor_log2(panel->store_count);
    return window_count <= MAX_WINDOWS;
}

double rj_copy_panel_cost(const rj_copy_panel *panel, const rj_plan *plan) {
    double panels = 1;
    double panel_loop = 0; /* panels along the innermost loop that has several */
    double reuse = 1;
    bool repeating = true;
    for (int i = 0; i < plan->loop_count; i++) {
        const double count = (double)rj_ceil_div(plan->loops[i].extent, panel->extents[i]);
        if (count == 1)
            continue;
        panels *= count;
        panel_loop = panel_loop ? panel_loop : count;
        repeating &= plan->loops[i].in == 0;
        reuse *= repeating ? count : 1;
    }
    const double looping = panel_loop ? STEP_COST + ENTRY_COST / panel_loop : 0;
    return (panel->load_cost / reuse + panel->store_cost + looping) * panels /
           (double)plan->outputs;
}

static void consider(search *s, rj_copy_panel panel, int run) {
    if (!lay_stores(s, &panel, run) ||
        rj_copy_panel_cost(&panel, s->plan) >= worthwhile * s->best_cost || !lay_loads(s, &panel))
        return;
    const double cost = rj_copy_panel_cost(&panel, s->plan);
    if (cost < worthwhile * s->best_cost) {
        s->best = panel;
        s->best_cost = cost;
    }
}

/* Stores either stay within a row, which saves shuffles, or run on as far as the output does. */
static void consider_box(search *s, rj_copy_panel panel, int loop, int64_t extent) {
    stretch(&panel, loop, extent);
    int run = 1;
    for (int i = 0; i <= loop && s->plan->loops[i].out == run; i++)
        run *= panel.extents[i];
    if (run > panel.extents[0])
        consider(s, panel, panel.extents[0]);
    consider(s, panel, run);
}

/* Boxes that hold the innermost loops whole, and a part of the next. A part that is a power of two
 * fills whole vectors; one that divides the loop evenly wastes least in the overlap. */
static void consider_boxes(search *s) {
    rj_copy_panel inner = single_element(s);
    for (int i = 0; i < s->plan->loop_count; i++) {
        const int64_t extent = s->plan->loops[i].extent;
        const int64_t room = RJ_MAX_STORES * s->lanes / inner.elements;
        const int64_t longest = i == 0 ? ROW_STORES * s->lanes : room;
        for (int64_t part = 2; part < extent && part <= longest; part *= 2) {
            const int64_t even = rj_ceil_div(extent, rj_ceil_div(extent, part));
            consider_box(s, inner, i, part);
            if (even < part)
                consider_box(s, inner, i, even);
        }
        if (extent > room)
            return;
        consider_box(s, inner, i, extent);
        stretch(&inner, i, extent);
    }
}

/* Boxes over the loop that is contiguous in the output and one that is so in the source. */
static void consider_transposes(search *s) {
    const rj_loop *loops = s->plan->loops;
    for (int i = 1; i < s->plan->loop_count; i++) {
        if (loops[0].out != 1 || llabs(loops[0].in) <= 1 || llabs(loops[i].in) != 1)
            continue;
        const int64_t width = rj_min(s->lanes, rj_floor_pow2(loops[0].extent));
        const int64_t side =
            rj_min(SQUARE_BYTES / s->element_bytes, rj_min(width, rj_floor_pow2(loops[i].extent)));
        rj_copy_panel panel = single_element(s);
        panel.transposes = true;
        stretch(&panel, 0, width);
        stretch(&panel, i, side);
        consider(s, panel, (int)width);
    }
}

rj_copy_panel rj_copy_panel_choose(const rj_plan *plan, const rj_tuning *tuning) {
    const int bytes = rj_dtypes[plan->recipe.dtype].bytes;
    search s = {plan, tuning, bytes, tuning->vector_bytes / bytes, .best_cost = INFINITY};
    consider(&s, single_element(&s), 1);
    consider_boxes(&s);
    consider_transposes(&s);
    return s.best;
}
