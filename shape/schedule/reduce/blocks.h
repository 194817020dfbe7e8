/* Cuts a slice into blocks, for a given panel. */
#ifndef RJ_SCHEDULE_REDUCE_BLOCKS_H
#define RJ_SCHEDULE_REDUCE_BLOCKS_H

#include "shape/schedule/reduce/reduce_schedule.h"

/* Sets the panel and all that follows from it, down to the blocks. */
void rj_take_panel(const rj_plan *plan, const rj_tuning *tuning, const rj_panel *panel,
                   rj_reduce_schedule *schedule);

/* Cuts the blocks anew, to at most `max_steps` steps. */
void rj_cut_blocks(const rj_plan *plan, int64_t max_steps, rj_reduce_schedule *schedule);

/* The first reduced loop from `from` on that takes several steps, or RJ_NO_LOOP. */
int rj_stepping_loop(const rj_plan *plan, const rj_panel *panel, int from);

/* The product of the panels along all kept loops, or along all reduced ones. */
int64_t rj_panel_count(const rj_plan *plan, const rj_panel *panel, bool reduced);

/* The steps of the reduced loops inside the strip's. There must be a strip. */
int64_t rj_run_steps(const rj_plan *plan, const rj_reduce_schedule *schedule);

/* Whether a group reads short runs that lie far apart, which the next group continues. */
bool rj_walks_columns(const rj_plan *plan, const rj_reduce_schedule *schedule);

/* Whether one element can settle a result, and the rows are long enough to gain by stopping. */
bool rj_may_stop_early(const rj_plan *plan, const rj_numerics *numerics);

/* What the schedule reads, with each repeated element counted once; and what one step reads. */
double rj_input_bytes(const rj_plan *plan);
int64_t rj_panel_bytes(const rj_plan *plan, const rj_reduce_schedule *schedule);

#endif
