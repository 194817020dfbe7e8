/* Cuts a copy's loops into the blocks that make its units. */
#ifndef RJ_SCHEDULE_COPY_UNITS_H
#define RJ_SCHEDULE_COPY_UNITS_H

#include "shape/schedule/copy/copy_schedule.h"

enum { RJ_COPY_UNIT_BYTES = 64 << 10 }; /* of output: enough to hide a unit's own cost */

/* Takes a nest with its panel. */
void rj_cut_units(const rj_plan *plan, rj_copy_nest *nest);

/* Makes the whole copy one unit, as a stage is. */
void rj_cut_one_unit(const rj_plan *plan, rj_copy_nest *nest);

/* In a variant, each call cuts every loop that the panel does not cover. */
void rj_leave_units_to_calls(const rj_plan *plan, rj_copy_nest *nest);

/* The loop that repeats a panel from its registers, where loading the panel takes longer than
 * storing it; or else -1. */
int rj_repeating_loop(const rj_plan *plan, const rj_copy_panel *panel);

/* Whether the output is too large for the last cache, and so is gone before anyone reads it. */
bool rj_is_beyond_cache(const rj_plan *plan, const rj_copy_panel *panel);

#endif
