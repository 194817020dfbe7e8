/* A panel is what one step of a reduction reads: a few lanes along each loop. Its kept
 * lanes belong to different outputs, and its reduced lanes to the same one. To sum the rows of an
 * N by 3 array, a panel of 3 kept by 8 reduced lanes reads 8 whole rows: 24 neighbouring elements.
 */
#ifndef RJ_SCHEDULE_REDUCE_PANEL_H
#define RJ_SCHEDULE_REDUCE_PANEL_H

#include "shape/plan/plan.h"
#include "shape/vector/packing.h"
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

/* A loop's extent need not be a multiple of the panel's lanes. The last panel then moves back, and
 * overlaps the one before it, so that no load needs a mask or leaves the array. With an extent of
 * 10 and 4 lanes, the panels cover 0-3, 4-7 and 6-9.
 *
 * Along a reduced loop that last panel is the tail, and a constant blend keeps 6 and 7 from
 * counting twice. Along a kept loop, outputs 6 and 7 are just written again, with the same bits. */
static inline int64_t rj_whole_steps(const rj_plan *plan, const rj_panel *panel, int loop) {
    return plan->loops[loop].extent / panel->lanes[loop];
}

/* The lanes that only the last panel covers: 2 in that example. */
static inline int rj_tail_lanes(const rj_plan *plan, const rj_panel *panel, int loop) {
    return (int)(plan->loops[loop].extent % panel->lanes[loop]);
}

static inline int64_t rj_panels_along(const rj_plan *plan, const rj_panel *panel, int loop) {
    return rj_whole_steps(plan, panel, loop) + (rj_tail_lanes(plan, panel, loop) > 0);
}

/* One lane, with its offsets from the panel's first. */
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

/* What one vector of `lanes` holds. Its loads must stay within their span. */
rj_gather rj_gather_vector(const rj_lanes *lanes, rj_packing packing, int vector,
                           int element_bytes);

#endif
