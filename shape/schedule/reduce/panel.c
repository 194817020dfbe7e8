#include "shape/schedule/reduce/panel.h"

#include "shape/base/arith.h"

void rj_panel_lanes(const rj_plan *plan, const rj_panel *panel, rj_lanes *lanes) {
    int kept = 1;
    int reduced = 1;
    lanes->count = 1;
    lanes->at[0] = (rj_lane){0};
    for (int i = 0; i < plan->loop_count; i++) {
        const rj_loop *loop = &plan->loops[i];
        const bool is_reduced = rj_is_reduced(loop);
        const int inner = lanes->count;
        for (; lanes->count < inner * panel->lanes[i]; lanes->count++) {
            rj_lane lane = lanes->at[lanes->count - inner];
            lane.in += loop->in;
            lane.out += loop->out;
            lane.index += loop->index;
            lane.kept += is_reduced ? 0 : kept;
            lane.reduced += is_reduced ? reduced : 0;
            lane.along += is_reduced && panel->lanes[i] < loop->extent;
            lanes->at[lanes->count] = lane;
        }
        *(is_reduced ? &reduced : &kept) *= panel->lanes[i];
    }
}

void rj_kept_lanes(const rj_lanes *lanes, rj_lanes *kept) {
    kept->count = 0;
    for (int i = 0; i < lanes->count; i++)
        if (lanes->at[i].reduced == 0)
            kept->at[kept->count++] = lanes->at[i];
}

rj_packing rj_pack_lanes(int lanes, int max_width) {
    const int width = (int)rj_min(max_width, rj_ceil_pow2(lanes));
    return (rj_packing){lanes, width, (int)rj_ceil_div(lanes, width)};
}

static int first_lane(rj_packing packing, int vector) {
    return (int)rj_clamp(packing.lanes - packing.width, 0, vector * packing.width);
}

int rj_lane_at(rj_packing packing, int vector, int slot) {
    return (int)rj_min(first_lane(packing, vector) + slot, packing.lanes - 1);
}

int rj_slot_of(rj_packing packing, int lane) {
    const int vector = lane / packing.width;
    return vector * packing.width + lane - first_lane(packing, vector);
}

rj_gather rj_gather_vector(const rj_lanes *lanes, rj_packing packing, int vector,
                           int element_bytes) {
    rj_gather gather = {packing.width, element_bytes, 0, lanes->at[lanes->count - 1].in, {0}};
    for (int slot = 0; slot < packing.width; slot++)
        gather.offsets[slot] = lanes->at[rj_lane_at(packing, vector, slot)].in;
    return gather;
}

void rj_fold_begin(const rj_lanes *lanes, const rj_panel *panel, rj_fold *fold) {
    fold->count = lanes->count;
    fold->reduced = fold->stride = panel->reduced;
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
