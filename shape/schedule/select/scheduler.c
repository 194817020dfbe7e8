/* Says for each way whether it can serve a plan, and with which loops and widths. */
#include "shape/schedule/select/scheduler.h"

#include "shape/base/arith.h"
#include "shape/plan/variant.h"
#include "shape/schedule/select/network.h"

enum { TILE_BYTES = 16 }; /* every target shuffles cheaply within so many */

static int64_t most_extent(const rj_plan *plan, int loop) {
    return rj_unknowns_of(plan, loop).extent ? RJ_MAX_ELEMENTS : plan->loops[loop].extent;
}

static int64_t most_count(const rj_plan *plan) {
    return plan->is_flexible && rj_first_unknown_loop(plan, true) >= 0 ? RJ_MAX_ELEMENTS
                                                                       : plan->count;
}

/* The innermost kept or reduced loop from `from` on that may be so long. */
static int find_loop(const rj_plan *plan, bool reduced, int from, int64_t extent) {
    for (int i = from; i < plan->loop_count; i++)
        if (rj_is_reduced(&plan->loops[i]) == reduced && most_extent(plan, i) >= extent)
            return i;
    return RJ_NO_LOOP;
}

static bool is_contiguous(const rj_plan *plan, int loop) {
    return loop != RJ_NO_LOOP && plan->loops[loop].in == 1 && !rj_unknowns_of(plan, loop).in &&
           !plan->recipe.storage[RJ_OPERAND_DATA].is_packed;
}

static int element_bytes(const rj_plan *plan) {
    return rj_dtypes[plan->recipe.dtype].bytes;
}

static bool has_one_quantile(const rj_recipe *recipe) {
    return recipe->output_count == 1 && recipe->parameter_source == RJ_PARAMETER_IN_RECIPE;
}

/* Networks */

/* More lanes of bytes would only lengthen the code for the results. Known extents that fill no
 * vector may still fill a narrower one. */
static int network_lanes(const rj_plan *plan, const rj_tuning *tuning) {
    enum { MOST_LANES = 32, FEWEST_LANES = 4 };
    int lanes = (int)rj_min(tuning->vector_bytes / element_bytes(plan), MOST_LANES);
    while (lanes > FEWEST_LANES && find_loop(plan, false, 0, lanes) == RJ_NO_LOOP)
        lanes /= 2;
    return lanes;
}

/* A network's cost for each element grows with the count, and a scan's falls. Down columns the scan
 * must transpose, and along rows the network. A scan also pays for each quantile, and widens narrow
 * keys. */
static int64_t most_rows(const rj_plan *plan, const rj_select_schedule *s) {
    enum { ALONG_ROWS = 256, DOWN_COLUMNS = 1024 };
    const bool scan_costs_more = !has_one_quantile(&plan->recipe) || s->key_bits < 32;
    return rj_min(is_contiguous(plan, s->kept_loop) ? DOWN_COLUMNS : ALONG_ROWS << scan_costs_more,
                  RJ_STACK_KEY_BYTES / (s->lanes * s->key_bits / 8));
}

static bool schedule_network(const rj_plan *plan, bool on_second_loop, const rj_tuning *tuning,
                             rj_select_schedule *s) {
    enum { FEW_QUANTILES = 4, MOST_TILE = 8 };
    const rj_recipe *recipe = &plan->recipe;
    s->is_network = true;
    s->key_bits = 8 * element_bytes(plan);
    s->slices = s->lanes = network_lanes(plan, tuning);
    s->kept_loop = find_loop(plan, false, 0, s->lanes);
    if (on_second_loop)
        s->kept_loop = find_loop(plan, false, s->kept_loop + 1, s->lanes);
    s->reduced_loop = find_loop(plan, true, 0, 0);
    s->most_count = rj_min(most_count(plan), most_rows(plan, s));
    if (s->kept_loop == RJ_NO_LOOP || plan->count == 0 || plan->count > s->most_count)
        return false;

    const int tile = (int)rj_min(rj_min(TILE_BYTES / element_bytes(plan), MOST_TILE), s->lanes);
    if (is_contiguous(plan, s->reduced_loop) && !is_contiguous(plan, s->kept_loop) &&
        most_extent(plan, s->reduced_loop) >= tile)
        s->tile = tile;
    s->unrolls = most_count(plan) <= RJ_MAX_WIRES;
    s->picks_from_registers = s->unrolls && recipe->parameter_source == RJ_PARAMETER_IN_RECIPE &&
                              recipe->output_count <= (rj_leaves_out(recipe) ? 1 : FEW_QUANTILES);
    s->element_cycles = (s->unrolls ? 8.0 : 20.0) / s->lanes;
    return true;
}

/* Scans */

/* No target compresses lanes of under 32 bits well. */
static bool schedule_scan(const rj_plan *plan, bool in_tiles, const rj_tuning *tuning,
                          rj_select_schedule *s) {
    enum { MOST_SLICES = 4 };
    const int key_bytes = (int)rj_max(element_bytes(plan), 4);
    s->key_bits = 8 * key_bytes;
    s->lanes = tuning->vector_bytes / key_bytes;
    s->kept_loop = find_loop(plan, false, 0, 0);
    s->reduced_loop = find_loop(plan, true, 0, s->lanes);
    if (s->reduced_loop == RJ_NO_LOOP)
        s->reduced_loop = find_loop(plan, true, 0, 0);
    s->most_count = most_count(plan);
    const bool has_columns = s->kept_loop < s->reduced_loop && s->reduced_loop != RJ_NO_LOOP;
    s->slices = s->tile = in_tiles ? (int)rj_min(TILE_BYTES / element_bytes(plan), MOST_SLICES) : 1;
    if (in_tiles && !(has_columns && is_contiguous(plan, s->kept_loop) &&
                      most_extent(plan, s->kept_loop) >= s->tile))
        return false;

    s->batch_groups = has_columns ? RJ_MAX_BATCH_SLICES / s->slices : 1;
    s->spare_slices = !has_one_quantile(&plan->recipe);
    s->may_hold = plan->count * key_bytes <= RJ_HELD_KEY_BYTES;
    s->may_sift = (s->most_count + 2 * RJ_PAD_KEYS) * (s->slices + s->spare_slices) * key_bytes >
                  RJ_STACK_KEY_BYTES;
    s->element_cycles = 12.0 / s->lanes;
    return true;
}

bool rj_schedule_selection(const rj_plan *plan, rj_select_way way, const rj_tuning *tuning,
                           rj_select_schedule *schedule) {
    *schedule = (rj_select_schedule){.tile = 1};
    for (int i = 0; i < plan->loop_count; i++)
        schedule->reduced_loops += rj_is_reduced(&plan->loops[i]);
    if (way <= RJ_NETWORK_ON_SECOND_LOOP)
        return schedule_network(plan, way == RJ_NETWORK_ON_SECOND_LOOP, tuning, schedule);
    return schedule_scan(plan, way == RJ_SCAN_OF_TILES, tuning, schedule);
}

bool rj_selection_serves_all(const rj_plan *plan, const rj_select_schedule *s) {
    const bool has_known_count = most_count(plan) == plan->count;
    return (!s->is_network || has_known_count) &&
           (s->slices == 1 || !rj_unknowns_of(plan, s->kept_loop).extent);
}

rj_select_way rj_select_way_for(const rj_plan *plan, const int64_t *extents,
                                const rj_tuning *tuning) {
    int64_t count = 1;
    for (int i = 0; i < plan->loop_count; i++)
        count *= rj_is_reduced(&plan->loops[i]) ? extents[i] : 1;
    rj_select_way way = 0;
    for (rj_select_schedule s; way < RJ_SCAN_OF_SLICES; way++)
        if (rj_schedule_selection(plan, way, tuning, &s) && count <= s.most_count &&
            extents[s.kept_loop] >= s.slices)
            break;
    return way;
}
