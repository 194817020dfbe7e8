/* How a number of lanes lies in vectors of one width. No vector is ever part empty. If the lanes do
 * not fill the last one, it moves back and overlaps the one before it: 10 lanes in vectors of 4 are
 * 0-3, 4-7 and 6-9. A lone vector with room to spare repeats its last lane: 3 lanes are 0, 1, 2, 2.
 * A slot is a place in a vector. */
#ifndef RJ_SHAPE_VECTOR_PACKING_H
#define RJ_SHAPE_VECTOR_PACKING_H

typedef struct {
    int lanes;
    int width; /* a power of two */
    int vectors;
} rj_packing;

rj_packing rj_pack_lanes(int lanes, int max_width);

/* The lane that a slot holds. */
int rj_lane_at(rj_packing packing, int vector, int slot);

/* A slot that holds the lane, counted with the vectors laid end to end. */
int rj_slot_of(rj_packing packing, int lane);

#endif
