/* A panel is what one step reads: a box of lanes over the loops. Its kept lanes are different
 * outputs, and its reduced lanes are folded together at the end of a block. */
#ifndef RJ_SCHEDULE_REDUCE_PANEL_H
#define RJ_SCHEDULE_REDUCE_PANEL_H

#include "shape/plan/plan.h"
#include "shape/vector/window.h"

enum { RJ_MAX_LANES = 512, RJ_MAX_CHAINS = 16, RJ_MAX_PANEL_REGISTERS = 24 };

typedef struct {
    int lanes[RJ_MAX_LOOPS]; /* along each loop; at most its extent */
    int kept;                /* the product over the kept loops */
    int reduced;             /* and over the reduced ones */
} rj_panel;

static inline bool rj_is_reduced(const rj_loop *loop) {
    return loop->out == 0;
}

/* One lane, relative to the panel's first. */
typedef struct {
    int64_t in;
    int64_t out;
    int64_t index;
    int kept;    /* which of the panel's outputs it feeds */
    int reduced; /* which of that output's lanes it is */
    int along;   /* its place along the reduced loop that the panel covers only in part */
} rj_lane;

/* In the order of memory. */
typedef struct {
    int count;
    rj_lane at[RJ_MAX_LANES];
} rj_lanes;

void rj_panel_lanes(const rj_plan *plan, const rj_panel *panel, rj_lanes *lanes);
/* The first lane of each output. */
void rj_kept_lanes(const rj_lanes *lanes, rj_lanes *kept);

/* How lanes lie in vectors. The last vector overlaps the one before it, and a lone vector with
 * room to spare repeats its last lane. */
typedef struct {
    int lanes;
    int width; /* a power of two */
    int vectors;
} rj_packing;

rj_packing rj_pack_lanes(int lanes, int max_width);
int rj_lane_at(rj_packing packing, int vector, int slot);
/* A lane's slot, with the vectors laid end to end. */
int rj_slot_of(rj_packing packing, int lane);

/* The loads of one vector. They stay within the span of `lanes`. */
rj_gather rj_gather_vector(const rj_lanes *lanes, rj_packing packing, int vector,
                           int element_bytes);

/* One level of a fold, which halves each output's lanes. */
typedef struct {
    int count;                /* lanes that are left */
    int reduced;              /* for each output */
    int first[RJ_MAX_LANES];  /* the two lanes of the level before that make each one; */
    int second[RJ_MAX_LANES]; /* the same lane twice if it has no partner */
    int keys[RJ_MAX_LANES];   /* kept * stride + reduced, of each lane */
    int stride;
} rj_fold;

void rj_fold_begin(const rj_lanes *lanes, const rj_panel *panel, rj_fold *fold);
/* Gives false once each output has one lane. */
bool rj_fold_next(rj_fold *fold);

#endif
