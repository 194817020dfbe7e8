#include "shape/tile.h"

#include "shape/arith.h"

void rj_tile_lanes(const rj_plan *plan, const rj_tile *tile, rj_lanes *lanes) {
    int kept = 1;
    int reduced = 1;
    lanes->count = 1;
    lanes->at[0] = (rj_lane){0};
    for (int i = 0; i < plan->loop_count; i++) {
        const rj_loop *loop = &plan->loops[i];
        const bool is_reduced = rj_is_reduced(loop);
        const int inner = lanes->count;
        for (; lanes->count < inner * tile->lanes[i]; lanes->count++) {
            rj_lane lane = lanes->at[lanes->count - inner];
            lane.in += loop->in;
            lane.out += loop->out;
            lane.index += loop->index;
            lane.kept += is_reduced ? 0 : kept;
            lane.reduced += is_reduced ? reduced : 0;
            lane.along += is_reduced && tile->lanes[i] < loop->extent;
            lanes->at[lanes->count] = lane;
        }
        *(is_reduced ? &reduced : &kept) *= tile->lanes[i];
    }
}

void rj_kept_lanes(const rj_lanes *lanes, rj_lanes *kept) {
    kept->count = 0;
    for (int i = 0; i < lanes->count; i++)
        if (lanes->at[i].reduced == 0)
            kept->at[kept->count++] = lanes->at[i];
}

rj_spread rj_spread_over(int lanes, int max_width) {
    const int width = (int)rj_min(max_width, rj_ceil_pow2(lanes));
    return (rj_spread){lanes, width, (int)rj_ceil_div(lanes, width)};
}

static int first_lane(rj_spread spread, int vector) {
    return (int)rj_clamp(spread.lanes - spread.width, 0, vector * spread.width);
}

int rj_lane_at(rj_spread spread, int vector, int slot) {
    return (int)rj_min(first_lane(spread, vector) + slot, spread.lanes - 1);
}

int rj_slot_of(rj_spread spread, int lane) {
    const int vector = lane / spread.width;
    return vector * spread.width + lane - first_lane(spread, vector);
}

rj_gather rj_gather_vector(const rj_lanes *lanes, rj_spread spread, int vector, int element_bytes) {
    rj_gather gather = {spread.width, element_bytes, 0, lanes->at[lanes->count - 1].in, {0}};
    for (int slot = 0; slot < spread.width; slot++)
        gather.offsets[slot] = lanes->at[rj_lane_at(spread, vector, slot)].in;
    return gather;
}

void rj_fold_begin(const rj_lanes *lanes, const rj_tile *tile, rj_fold *fold) {
    fold->count = lanes->count;
    fold->reduced = fold->stride = tile->reduced;
    for (int i = 0; i < lanes->count; i++)
        fold->keys[i] = lanes->at[i].kept * fold->stride + lanes->at[i].reduced;
}

bool rj_fold_next(rj_fold *fold) {
    if (fold->reduced == 1)
        return false;
    int lane_of[RJ_MAX_LANES];
    for (int i = 0; i < fold->count; i++)
        lane_of[fold->keys[i]] = i;
    const int half = (fold->reduced + 1) / 2;
    int count = 0;
    for (int i = 0; i < fold->count; i++) {
        const int key = fold->keys[i];
        const int reduced = key % fold->stride;
        if (reduced >= half)
            continue;
        fold->first[count] = i;
        fold->second[count] = reduced + half < fold->reduced ? lane_of[key + half] : i;
        fold->keys[count++] = key;
    }
    fold->count = count;
    fold->reduced = half;
    return true;
}
