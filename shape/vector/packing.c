/* Maps between lanes and the slots of vectors. */
#include "shape/vector/packing.h"

#include "shape/base/arith.h"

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
