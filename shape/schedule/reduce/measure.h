/* Counts and sizes that follow from a schedule's panel. Several decisions use them. */
#ifndef RJ_SCHEDULE_REDUCE_MEASURE_H
#define RJ_SCHEDULE_REDUCE_MEASURE_H

#include "shape/schedule/reduce/reduce_schedule.h"

/* The first reduced loop from `from` on that takes several steps, or RJ_NO_LOOP. */
int rj_stepping_loop(const rj_reduce_schedule *s, int from);

/* The groups that cover all outputs, and the steps that cover one slice. */
int64_t rj_group_count(const rj_reduce_schedule *s);
int64_t rj_slice_steps(const rj_reduce_schedule *s);

/* A run is what a group reads before it has to jump over the other groups' elements. This gives
 * its steps: those of the reduced loops inside the strip's loop, which must exist. */
int64_t rj_run_steps(const rj_reduce_schedule *s);

/* Whether a group reads short runs that lie far apart, as a wide array's column sums do. */
bool rj_walks_columns(const rj_reduce_schedule *s);

enum { RJ_NARROW_ROW_BYTES = 512, RJ_LONG_ROW_BYTES = 4 << 10 };

/* The bytes of the kept loops inside the first reduced one, if those are known and adjoin, and come
 * to so little that a block of such rows is read from the cache. Otherwise 0. */
int64_t rj_narrow_row_bytes(const rj_plan *plan);

/* Whether the plan reduces one stack of frames to a frame, with a mask or weights. Parking then
 * costs more than reading a few dozen frames side by side. */
bool rj_is_stack_with_sides(const rj_plan *plan);

/* The elements of all slices. */
double rj_elements_read(const rj_plan *plan);

/* How far one loop moves through the data. That is one stride past its last element, which may be
 * beyond 64 bits. */
double rj_loop_bytes(const rj_plan *plan, int loop);

/* What the kernel reads of all operands, with each repeated element counted once. */
double rj_input_bytes(const rj_plan *plan);
/* Whether next to none of the input is left in L2 from the call before. */
bool rj_outgrows_l2(const rj_reduce_schedule *s);
/* What one step reads of the data. */
int64_t rj_panel_bytes(const rj_reduce_schedule *s);

#endif
