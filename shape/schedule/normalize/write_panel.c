/* Grows a panel from the innermost loop outward, and takes the size that costs the least. */
#include "shape/schedule/normalize/write_panel.h"

#include "shape/base/arith.h"
#include "shape/base/dtype.h"
#include "shape/schedule/normalize/arrays.h"
#include "shape/schedule/reduce/measure.h"

#include <stdlib.h>

/* Elements that are narrower than the formula's lanes convert best a whole register at a time. */
static int vector_width(const rj_reduce_schedule *reduce, const rj_normalize_schedule *s) {
    const rj_recipe *recipe = &s->plan->recipe;
    const int bytes =
        (int)rj_max(rj_dtypes[recipe->dtype].bytes, rj_dtypes[recipe->out_dtypes[0]].bytes);
    return reduce->tuning->vector_bytes / (int)rj_max(bytes, s->real_bits / 16);
}

static bool has_plain_strides(const rj_normalize_schedule *s, int loop) {
    for (int array = 0; array < RJ_ARRAY_END; array++)
        if ((array == RJ_ARRAY_RESULT || rj_write_loads(s, array)) &&
            (!rj_array_stride_is_known(s, array, loop) ||
             llabs(rj_array_stride(s, array, loop)) > INT32_MAX))
            return false;
    return true;
}

/* The lanes that any strip has along a loop, and any part of it that a thread writes. */
static int64_t most_lanes(const rj_reduce_schedule *reduce, const rj_normalize_schedule *s,
                          int loop) {
    const rj_rows *rows = &reduce->panel.rows;
    if (!has_plain_strides(s, loop) || (rows->loop == loop && rows->repeats))
        return 1;
    if (!rj_is_reduced(&s->plan->loops[loop]))
        return reduce->panel.lanes[loop];
    const int64_t least = rj_least_extent(reduce, loop);
    return loop == reduce->block_loop ? rj_max(least / 2, 1) : least;
}

static bool is_whole(const rj_normalize_schedule *s, const rj_write_panel *panel, int loop) {
    return panel->lanes[loop] == s->plan->loops[loop].extent &&
           !rj_unknowns_of(s->plan, loop).extent;
}

int rj_write_loop(const rj_normalize_schedule *s, const rj_write_panel *panel) {
    int loop = 0;
    while (loop < s->plan->loop_count && is_whole(s, panel, loop))
        loop++;
    return loop;
}

static bool grow(const rj_reduce_schedule *reduce, const rj_normalize_schedule *s,
                 rj_write_panel *panel) {
    const int loop = rj_write_loop(s, panel);
    if (loop == s->plan->loop_count || panel->lanes[loop] >= most_lanes(reduce, s, loop))
        return false;
    const int lanes = (int)rj_min(2 * panel->lanes[loop], most_lanes(reduce, s, loop));
    panel->vectors =
        rj_pack_lanes(panel->vectors.lanes / panel->lanes[loop] * lanes, vector_width(reduce, s));
    panel->lanes[loop] = lanes;
    return panel->vectors.vectors <= RJ_MAX_WRITE_VECTORS;
}

/* What does not change along the stepping loop is loaded outside it. */
static double load_cost(const rj_reduce_schedule *reduce, const rj_normalize_schedule *s,
                        const rj_write_panel *panel, int loop) {
    double cost = 0;
    for (int array = 0; array < RJ_ARRAY_END; array++) {
        if (!rj_write_loads(s, array) ||
            (loop < s->plan->loop_count && rj_array_stride(s, array, loop) == 0))
            continue;
        for (int vector = 0; vector < panel->vectors.vectors; vector++)
            cost += rj_write_windows(s, panel, array, vector, reduce->tuning).cost *
                    (array == RJ_ARRAY_FACTORS ? s->factor_count : 1);
    }
    return cost;
}

static double store_cost(const rj_normalize_schedule *s, const rj_write_panel *panel) {
    int run = 1;
    for (bool has_grown = true; has_grown;) {
        has_grown = false;
        for (int i = 0; i < s->plan->loop_count; i++)
            if (panel->lanes[i] > 1 && llabs(s->plan->loops[i].result) == run) {
                run *= panel->lanes[i];
                has_grown = true;
            }
    }
    const int64_t width = rj_min(rj_floor_pow2(run), panel->vectors.width);
    const int64_t stores = panel->vectors.lanes / run * rj_ceil_div(run, width);
    return 2.0 * (double)stores;
}

/* For each element. The last step along a loop overlaps the one before it, and all the registers
 * that it holds meanwhile are worth keeping few. */
static double cost_of(const rj_reduce_schedule *reduce, const rj_normalize_schedule *s,
                      const rj_write_panel *panel) {
    enum { LOOP_ENTRY_COST = 8, VECTORS_WORTH = 16 };
    const rj_tuning *tuning = reduce->tuning;
    const int loop = rj_write_loop(s, panel);
    const int register_lanes = 8 * tuning->vector_bytes / s->real_bits;
    const double ops = reduce->revisit.ops + (s->terms ? 0 : reduce->revisit.term_ops);
    const double step =
        ops * panel->vectors.vectors * (double)rj_max(panel->vectors.width, register_lanes) +
        load_cost(reduce, s, panel, loop) + store_cost(s, panel) +
        tuning->loop_cycles * tuning->ops_per_cycle;
    const int64_t extent = loop < s->plan->loop_count ? s->plan->loops[loop].extent : 1;
    const int lanes = loop < s->plan->loop_count ? panel->lanes[loop] : 1;
    const double row = step * (double)rj_ceil_div(extent, lanes) + LOOP_ENTRY_COST;
    return row * lanes / (double)extent / panel->vectors.lanes *
           (1 + (double)panel->vectors.vectors / VECTORS_WORTH);
}

void rj_choose_write_panel(const rj_reduce_schedule *reduce, rj_normalize_schedule *s) {
    rj_write_panel panel = {.vectors = rj_pack_lanes(1, 1)};
    for (int i = 0; i < RJ_MAX_LOOPS; i++)
        panel.lanes[i] = 1;
    s->panel = panel;
    while (s->plan->count > 0 && grow(reduce, s, &panel))
        if (cost_of(reduce, s, &panel) < cost_of(reduce, s, &s->panel))
            s->panel = panel;
}
