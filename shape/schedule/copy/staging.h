/* A staged panel is too large for registers, and passes through buffers that stay in L1. The source
 * and the output are then both touched in long runs, and shuffles are done once for many repeats.
 *
 * Take a tile, by 4 along its rows, of an f32 array that lies in Fortran order. Copied directly,
 * each output row would use one element from each of many source lines. Staged, a box of 32 rows by
 * 128 columns is read along the source's columns, and transposed into a 16 KiB buffer: the reorder
 * stage. The write stage then copies each row of the buffer to the output four times. If the
 * source's columns lie a multiple of 1 KiB apart, their lines would evict one another while they
 * are transposed, so a fetch stage first copies them to a dense buffer as they are. */
#ifndef RJ_SCHEDULE_COPY_STAGING_H
#define RJ_SCHEDULE_COPY_STAGING_H

#include "shape/schedule/copy/panel.h"

/* A staged panel if that suits the plan better than `direct`, or else `direct`. */
rj_copy_panel rj_copy_stage_panel(const rj_plan *plan, const rj_tuning *tuning,
                                  const rj_copy_panel *direct);
/* One stage of one panel, as a copy of its own. */
rj_plan rj_copy_stage_plan(const rj_plan *plan, const rj_copy_panel *panel, rj_copy_stage stage);

#endif
