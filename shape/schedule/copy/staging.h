/* A panel too large for registers, which passes through buffers that stay in L1. Source and output
 * are then both touched in long runs, and the shuffles are done once for many repeats. Each stage
 * is a small copy with a plan of its own. */
#ifndef RJ_SCHEDULE_COPY_STAGING_H
#define RJ_SCHEDULE_COPY_STAGING_H

#include "shape/schedule/copy/panel.h"

typedef enum {
    RJ_COPY_FETCH,   /* from the source to a buffer with the same rows */
    RJ_COPY_REORDER, /* from there, or from the source, to a buffer with the rows of the output */
    RJ_COPY_WRITE    /* from there to the output */
} rj_copy_stage;

/* A staged panel if that suits the plan better than `direct`, or else `direct`. */
rj_copy_panel rj_copy_stage_panel(const rj_plan *plan, const rj_tuning *tuning,
                                  const rj_copy_panel *direct);
rj_plan rj_copy_stage_plan(const rj_plan *plan, const rj_copy_panel *panel, rj_copy_stage stage);

#endif
