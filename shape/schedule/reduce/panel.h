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
enum { RJ_NO_LOOP = RJ_MAX_LOOPS };

/* In a flexible kernel, the lanes along one loop may lie at offsets that only a call knows. They
 * are the panel's rows. If a call has fewer rows than the panel, the last one repeats: with 4 rows
 * in the panel and 2 in the call, the panel holds rows 0, 1, 1 and 1. */
typedef struct {
    int loop;     /* or RJ_NO_LOOP */
    bool repeats; /* a call may have too few; only along a kept loop */
    /* Whether that offset goes by the row, and so is left out of each rj_lane. */
    bool in;
    bool out;
    bool index;
    bool sides[RJ_SIDE_END];
} rj_rows;

static inline bool rj_loads_by_rows(const rj_rows *rows, rj_operand operand) {
    return operand == RJ_OPERAND_DATA ? rows->in : rows->sides[operand];
}

typedef struct {
    int lanes[RJ_MAX_LOOPS]; /* along each loop; at most its extent */
    int kept;                /* the product over the kept loops */
    int reduced;             /* and over the reduced ones */
    rj_rows rows;
    /* The kept loop whose lanes are dealt out to streams, if `streams` is over 1: see streams.h. */
    int streamed_loop;
    int streams;
} rj_panel;

static inline int rj_streams_along(const rj_panel *panel, int loop) {
    return panel->streams > 1 && loop == panel->streamed_loop ? panel->streams : 1;
}

/* How far a panel moves along a loop, and the extent that its first stream must cover. */
static inline int rj_panel_advance(const rj_panel *panel, int loop) {
    return panel->lanes[loop] / rj_streams_along(panel, loop);
}

static inline int64_t rj_panel_reach(const rj_plan *plan, const rj_panel *panel, int loop) {
    const int64_t extent = plan->loops[loop].extent;
    const int streams = rj_streams_along(panel, loop);
    return extent / streams + extent % streams;
}

/* A loop's extent need not be a multiple of the panel's lanes. The last panel then moves back, and
 * overlaps the one before it, so that no load needs a mask or leaves the array. With an extent of
 * 10 and 4 lanes, the panels cover 0-3, 4-7 and 6-9.
 *
 * Along a reduced loop that last panel is the tail, and a constant blend keeps 6 and 7 from
 * counting twice. Along a kept loop, outputs 6 and 7 are just written again, with the same bits. */
static inline int64_t rj_whole_steps(const rj_plan *plan, const rj_panel *panel, int loop) {
    return rj_panel_reach(plan, panel, loop) / rj_panel_advance(panel, loop);
}

/* The lanes that only the last panel covers: 2 in that example. */
static inline int rj_tail_lanes(const rj_plan *plan, const rj_panel *panel, int loop) {
    return (int)(rj_panel_reach(plan, panel, loop) % rj_panel_advance(panel, loop));
}

static inline int64_t rj_panels_along(const rj_plan *plan, const rj_panel *panel, int loop) {
    return rj_whole_steps(plan, panel, loop) + (rj_tail_lanes(plan, panel, loop) > 0);
}

/* One lane, with its offsets from the panel's first. */
typedef struct {
    int64_t in;
    int64_t out;
    int64_t index;
    int64_t sides[RJ_SIDE_END];
    int kept;    /* which of the panel's outputs it feeds */
    int reduced; /* which of that output's lanes it is */
    int along;   /* its place along the reduced loop that the panel covers only in part */
    int row;
    uint8_t load_rows[RJ_OPERAND_END]; /* the same, or 0 if the lane has the whole offset */
} rj_lane;

static inline int64_t rj_lane_offset(const rj_lane *lane, rj_operand operand) {
    return operand == RJ_OPERAND_DATA ? lane->in : lane->sides[operand];
}

/* In the order of memory. */
typedef struct {
    int count;
    rj_lane at[RJ_MAX_LANES];
} rj_lanes;

void rj_panel_lanes(const rj_plan *plan, const rj_panel *panel, rj_lanes *lanes);
/* The first lane of each output. */
void rj_kept_lanes(const rj_lanes *lanes, rj_lanes *kept);

/* What one vector of `lanes` holds of an operand. Its loads must stay within their span. */
rj_gather rj_gather_vector(const rj_recipe *recipe, rj_operand operand, const rj_lanes *lanes,
                           rj_packing packing, int vector);

#endif
