#include "shape/blocks.h"
#include "shape/dtype.h"
#include "shape/search.h"
#include "tests/fuzz/plan.h"

#include <math.h>

/* The loads stay inside the tile's span, and each lane gets its element. */
static void check_loads(const rj_gather *gather, const rj_tuning *tuning) {
    const rj_windows windows = rj_choose_windows(gather, tuning);
    REQUIRE(gather->width * gather->element_bytes <= tuning->vector_bytes);
    for (int i = 0; i < windows.count; i++)
        REQUIRE(windows.starts[i] >= gather->low &&
                windows.starts[i] + (windows.length - 1) <= gather->high);
    for (int lane = 0; lane < gather->width; lane++) {
        const int pick = windows.picks[lane];
        REQUIRE(pick >= 0 && pick < windows.count * windows.length);
        REQUIRE(windows.starts[pick / windows.length] + pick % windows.length ==
                gather->offsets[lane]);
    }
}

static void check_tile(const rj_plan *plan, const rj_tuning *tuning, const rj_nest *nest) {
    int kept = 1;
    int reduced = 1;
    for (int i = 0; i < plan->loop_count; i++) {
        REQUIRE(nest->tile.lanes[i] >= 1 && nest->tile.lanes[i] <= plan->loops[i].extent);
        *(rj_is_reduced(&plan->loops[i]) ? &reduced : &kept) *= nest->tile.lanes[i];
    }
    REQUIRE(kept == nest->tile.kept && reduced == nest->tile.reduced);
    REQUIRE(nest->chains.lanes == kept * reduced && nest->chains.lanes <= RJ_MAX_LANES);
    REQUIRE(nest->chains.vectors <= RJ_MAX_CHAINS);
    rj_lanes lanes;
    rj_tile_lanes(plan, &nest->tile, &lanes);
    for (int vector = 0; vector < nest->chains.vectors; vector++) {
        const rj_gather gather =
            rj_gather_vector(&lanes, nest->chains, vector, rj_dtypes[plan->recipe.dtype].bytes);
        check_loads(&gather, tuning);
    }
}

static void check_nest(const rj_plan *plan, const rj_tuning *tuning, const rj_nest *nest) {
    check_tile(plan, tuning, nest);
    const int64_t group_bytes =
        (int64_t)nest->cells.vectors * nest->cells.width * nest->effort.state_bytes;
    REQUIRE(group_bytes * (nest->blocks > 1 ? nest->strip_groups : 1) <= RJ_STRIP_BYTES);
    const int64_t groups = rj_tile_count(plan, &nest->tile, false);
    REQUIRE(nest->units <= groups && nest->units * nest->strip_groups >= groups);
    REQUIRE(plan->count == 0 ||
            nest->blocks * nest->block_steps >= rj_tile_count(plan, &nest->tile, true));
    REQUIRE(nest->block_steps <= nest->method.max_steps);
    REQUIRE(nest->chunks <= nest->blocks && isfinite(nest->cycles));
    REQUIRE(nest->lookahead.boxes >= 0 && nest->lookahead.step_bytes >= 0);
}

static void check_stores(const rj_plan *plan, const rj_tuning *tuning, const rj_copy_tile *tile) {
    REQUIRE(tile->store_count >= 1 && tile->store_count <= RJ_MAX_STORES);
    REQUIRE(tile->store_count * tile->width >= tile->elements);
    for (int i = 0; i < tile->store_count; i++) {
        REQUIRE(tile->stores[i].first + tile->width <= tile->elements);
        const rj_gather gather = rj_copy_tile_gather(tile, plan, i);
        check_loads(&gather, tuning);
    }
}

static void check_stages(const rj_plan *plan, const rj_tuning *tuning, const rj_copy_tile *tile) {
    const int buffer_bytes = tile->staging.buffer_bytes;
    REQUIRE(buffer_bytes > 0 && buffer_bytes <= RJ_STRIP_BYTES);
    for (int stage = tile->staging.fetches ? RJ_COPY_FETCH : RJ_COPY_REORDER;
         stage <= RJ_COPY_SPREAD; stage++) {
        const rj_plan part = rj_copy_stage_plan(plan, tile, (rj_copy_stage)stage);
        REQUIRE(part.outputs ==
                (stage == RJ_COPY_SPREAD ? tile->elements : buffer_bytes / tile->element_bytes));
        rj_copying copying;
        rj_copying_make_stage(&part, tuning, &copying);
        check_stores(&part, tuning, &copying.tile);
    }
}

static void check_copying(const rj_plan *plan, const rj_tuning *tuning, const rj_copying *copying) {
    const rj_copy_tile *tile = &copying->tile;
    int64_t elements = 1;
    int64_t units = 1;
    for (int i = 0; i < plan->loop_count; i++) {
        const rj_copy_cut *cut = &copying->cuts[i];
        REQUIRE(tile->extents[i] >= 1 && cut->block >= tile->extents[i] && cut->blocks >= 1);
        REQUIRE(rj_copy_last_block(&plan->loops[i], cut) >= tile->extents[i]);
        elements *= tile->extents[i];
        units *= cut->blocks;
    }
    REQUIRE(elements == tile->elements && units == copying->units && isfinite(copying->cycles));
    (tile->is_staged ? check_stages : check_stores)(plan, tuning, tile);
}

void check_schedule(const rj_plan *plan, const rj_tuning *tuning) {
    rj_schedule schedule;
    rj_schedule_make(plan, tuning, &schedule);
    REQUIRE((schedule.units > 0) == (plan->outputs > 0) && schedule.units <= plan->outputs);
    REQUIRE(schedule.chunks >= 1 && schedule.chunks <= RJ_MAX_CHUNKS && schedule.max_threads >= 1);
    if (plan->outputs == 0)
        return;
    REQUIRE(schedule.max_threads <= schedule.units * schedule.chunks);
    if (schedule.form == RJ_FORM_COPY)
        check_copying(plan, schedule.tuning, &schedule.copying);
    else if (rj_is_elementwise(&plan->recipe))
        REQUIRE(schedule.nest.cells.width <= plan->outputs);
    else
        check_nest(plan, schedule.tuning, &schedule.nest);
}
