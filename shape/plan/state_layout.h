/* Where the states of several outputs lie in memory: a dense array for each field of each tally.
 * For the f64 sum of 8 outputs that is 8 highs, then 8 lows, then 8 scales. Kernels keep their
 * states so between blocks, and so do accumulators, whose saved form docs/streams.md fixes. */
#ifndef RJ_SHAPE_PLAN_STATE_LAYOUT_H
#define RJ_SHAPE_PLAN_STATE_LAYOUT_H

#include "shape/plan/numerics.h"

/* An accumulator's arrays are padded to a multiple of this, so that a merge needs no tail. */
enum { RJ_STATE_LANES = 8 };

typedef struct {
    rj_tally tally;
    int field; /* its place in the tally's row */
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

/* NULL if there is none. */
const rj_state_array *rj_find_state_array(const rj_state_layout *layout, rj_tally tally, int field);

/* Arrays of `length` outputs each. */
void rj_lay_out_states(const rj_numerics *numerics, bool compensates, int64_t length,
                       rj_state_layout *layout);

/* An accumulator's, with the outputs in C order. */
void rj_state_layout_of(const rj_numerics *numerics, int64_t outputs, rj_state_layout *layout);
/* The same, for a plan of any role but RJ_ROLE_WHOLE. */
void rj_state_layout_make(const rj_plan *plan, rj_state_layout *layout);

#endif
