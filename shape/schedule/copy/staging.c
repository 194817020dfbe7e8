/* When a copy is staged, how large its box is, and how the box lies in each buffer. */
#include "shape/schedule/copy/staging.h"

#include "shape/base/arith.h"
#include "shape/plan/exact.h"

#include <math.h>
#include <stdlib.h>

enum {
    /* Half of the smallest L1. */
    BUFFER_BYTES = 16 << 10,
    /* Of the source. Two lines are enough there, so the output gets the rest of the buffer. */
    SOURCE_RUN_BYTES = 2 * RJ_LINE_BYTES,
    /* Of the output: beyond a page, a longer run gains nothing. */
    OUTPUT_RUN_BYTES = 4 << 10,
    /* Lines a multiple of this apart share at most four sets of L1, and evict one another. */
    CLASHING_BYTES = 1 << 10,
    /* Of a set of L1. */
    WAYS = 8,
    /* A row this long is stored at full speed, wherever the next one lies. */
    LONG_ROW_BYTES = 4 * RJ_LINE_BYTES
};

/* Stages */

static int64_t source_rank(const rj_plan *plan, int loop) {
    int64_t rank = 0;
    for (int i = 0; i < plan->loop_count; i++)
        rank += plan->loops[i].in != 0 && llabs(plan->loops[i].in) < llabs(plan->loops[loop].in);
    return rank;
}

/* Where a loop lies in the buffer that a stage fills: the lower, the further inside. */
static int64_t buffer_rank(const rj_plan *plan, const rj_copy_panel *panel, rj_copy_stage stage,
                           int loop) {
    const int64_t rank = source_rank(plan, loop);
    if (stage == RJ_COPY_FETCH)
        return panel->staging.regroups ? rank > 0 : rank;
    return loop < panel->staging.ordered ? -1 : rank;
}

/* Buffers are dense, and hold no repeats. Loops of equal rank lie as in the output. */
static int64_t stride_after(const rj_plan *plan, const rj_copy_panel *panel, rj_copy_stage stage,
                            int loop) {
    if (stage == RJ_COPY_WRITE)
        return plan->loops[loop].out;
    const int64_t own = buffer_rank(plan, panel, stage, loop);
    int64_t stride = plan->loops[loop].in != 0;
    for (int i = 0; i < plan->loop_count; i++) {
        const int64_t other = buffer_rank(plan, panel, stage, i);
        if (plan->loops[i].in != 0 && (other == own ? i < loop : other < own))
            stride *= panel->extents[i];
    }
    return stride;
}

rj_plan rj_copy_stage_plan(const rj_plan *plan, const rj_copy_panel *panel, rj_copy_stage stage) {
    rj_tensor box = RJ_TENSOR(.dtype = plan->recipe.dtype, .shape = RJ_EMPTY, .strides = RJ_EMPTY);
    rj_list out_strides = RJ_EMPTY;
    const bool is_first = stage == rj_first_stage(panel);
    for (int i = 0; i < plan->loop_count; i++) {
        const int64_t out = stride_after(plan, panel, stage, i);
        if (panel->extents[i] == 1 || out == 0)
            continue;
        box.shape.at[box.shape.count++] = panel->extents[i];
        box.strides.at[box.strides.count++] =
            is_first ? plan->loops[i].in : stride_after(plan, panel, stage - 1, i);
        out_strides.at[out_strides.count++] = out;
    }
    /* A part of a valid request is valid too. */
    rj_plan part = {0};
    rj_plan_make(&RJ_OP(.kind = RJ_BROADCAST, .shape = box.shape), &box, 1, &out_strides, &part);
    return part;
}

/* The box */

static int64_t steps_across(int64_t bytes, int64_t stride_bytes) {
    return stride_bytes ? rj_ceil_div(bytes, llabs(stride_bytes)) : 1;
}

/* Stretches a panel to runs of so many bytes on both sides, unless it would outgrow the buffer. */
static void try_runs(const rj_plan *plan, rj_copy_panel *panel, int64_t in_run, int64_t out_run) {
    const int bytes = panel->element_bytes;
    rj_copy_panel larger = *panel;
    int64_t buffer_bytes = bytes;
    int rank = 0;
    larger.elements = 1;
    for (int i = 0; i < plan->loop_count; i++) {
        const rj_loop *loop = &plan->loops[i];
        const int64_t steps = rj_max(steps_across(in_run, loop->in * bytes),
                                     steps_across(out_run, loop->out * bytes));
        larger.extents[i] = (int)rj_ceil_div(loop->extent, rj_ceil_div(loop->extent, steps));
        buffer_bytes *= loop->in ? larger.extents[i] : 1;
        rank += larger.extents[i] > 1;
        if (buffer_bytes > BUFFER_BYTES || rank > RJ_MAX_RANK)
            return;
        larger.elements *= larger.extents[i];
    }
    larger.staging.buffer_bytes = (int)buffer_bytes;
    *panel = larger;
}

static bool lines_clash(const rj_plan *plan, const rj_copy_panel *panel) {
    for (int i = 0; i < plan->loop_count; i++) {
        const int64_t stride = plan->loops[i].in * panel->element_bytes;
        if (stride != 0 && stride % CLASHING_BYTES == 0 && panel->extents[i] > WAYS)
            return true;
    }
    return false;
}

/* The buffers' order */

/* Takes `panel` if it is cheaper. A stage's cost counts as loading, unless it writes the output. */
static void consider(const rj_plan *plan, const rj_tuning *tuning, rj_copy_panel panel,
                     rj_copy_panel *best) {
    for (rj_copy_stage stage = rj_first_stage(&panel); stage < RJ_COPY_STAGES; stage++) {
        const rj_plan part = rj_copy_stage_plan(plan, &panel, stage);
        const rj_copy_panel inner = rj_copy_panel_choose(&part, tuning);
        panel.load_cost += panel.store_cost;
        panel.store_cost = rj_copy_panel_cost(&inner, &part) * (double)part.outputs;
        panel.width = inner.width;
    }
    if (panel.load_cost + panel.store_cost < best->load_cost + best->store_cost)
        *best = panel;
}

/* Short loops transpose in small squares, unless they merge. They do if they have one order on both
 * sides of the reordering: the source's, which cuts the rows that are written, or the output's,
 * which takes a fetch. */
static rj_copy_panel order_buffers(const rj_plan *plan, const rj_tuning *tuning,
                                   rj_copy_panel panel) {
    rj_copy_panel best = {.load_cost = INFINITY};
    panel.staging.ordered = (int)plan->loop_count;
    consider(plan, tuning, panel, &best);

    rj_copy_panel regrouped = panel;
    regrouped.staging.fetches = regrouped.staging.regroups = true;
    consider(plan, tuning, regrouped, &best);

    int64_t row_bytes = panel.element_bytes;
    for (int i = 0; i + 2 < plan->loop_count; i++) {
        row_bytes *= panel.extents[i];
        panel.staging.ordered = i + 1;
        if (plan->loops[i].in != 0 && row_bytes < LONG_ROW_BYTES)
            consider(plan, tuning, panel, &best);
    }
    return best;
}

/* Whether a loop stays within a line of the source, while one inside it takes longer steps. */
static bool is_crossed(const rj_plan *plan, int bytes) {
    int64_t longest = 0;
    for (int i = 0; i < plan->loop_count; i++) {
        const int64_t stride = llabs(plan->loops[i].in) * bytes;
        if (stride != 0 && stride < rj_min(longest, RJ_LINE_BYTES))
            return true;
        longest = rj_max(longest, stride);
    }
    return false;
}

rj_copy_panel rj_copy_stage_panel(const rj_plan *plan, const rj_tuning *tuning,
                                  const rj_copy_panel *direct) {
    const int bytes = direct->element_bytes;
    const bool shuffles_much = direct->transposes || direct->load_cost > direct->store_cost;
    if (plan->outputs * bytes <= BUFFER_BYTES || !shuffles_much || !is_crossed(plan, bytes))
        return *direct;
    rj_copy_panel panel = {.element_bytes = bytes, .is_staged = true};
    for (int64_t run = bytes; run <= OUTPUT_RUN_BYTES; run *= 2) {
        try_runs(plan, &panel, rj_min(run, RJ_LINE_BYTES), run);
        try_runs(plan, &panel, rj_min(run, SOURCE_RUN_BYTES), run);
    }
    panel.staging.fetches = lines_clash(plan, &panel);
    return order_buffers(plan, tuning, panel);
}
