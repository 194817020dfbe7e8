/* An accumulator's states in memory: a dense array for each field of each tally, with the outputs
 * in C order. Saved states hold the same arrays, so docs/streams.md fixes them for good. */
#ifndef RJ_SHAPE_PLAN_STATE_LAYOUT_H
#define RJ_SHAPE_PLAN_STATE_LAYOUT_H

#include "shape/plan/numerics.h"

/* Arrays are padded to a multiple of RJ_STATE_LANES, so that a merge needs no tail. */
enum { RJ_MAX_FIELDS = 6, RJ_STATE_LANES = 8 };

typedef struct {
    rj_tally tally;
    int field; /* its place among those of the tally's builder */
    int bytes;
    bool is_float;
    int64_t start; /* in bytes */
} rj_state_array;

typedef struct {
    int count;
    rj_state_array arrays[RJ_TALLY_END * RJ_MAX_FIELDS];
    int64_t output_bytes; /* of one output's fields */
    int64_t bytes;
} rj_state_layout;

void rj_state_layout_of(const rj_numerics *numerics, int64_t outputs, rj_state_layout *layout);

/* Takes a plan of any role but RJ_ROLE_WHOLE. */
void rj_state_layout_make(const rj_plan *plan, rj_state_layout *layout);

#endif
