/* One view of all the arrays that a normalisation's write walks. `array` is an rj_operand or an
 * rj_array. */
#ifndef RJ_SCHEDULE_NORMALIZE_ARRAYS_H
#define RJ_SCHEDULE_NORMALIZE_ARRAYS_H

#include "shape/schedule/normalize/normalize_schedule.h"

/* Whether a step loads from the array. With kept terms, it has no use for the data. */
bool rj_write_loads(const rj_normalize_schedule *s, int array);

/* The known part of a stride, and whether that is all of it. */
int64_t rj_array_stride(const rj_normalize_schedule *s, int array, int loop);
bool rj_array_stride_is_known(const rj_normalize_schedule *s, int array, int loop);

/* From a panel's first lane to another, which is counted in the order of the loops. */
int64_t rj_write_offset(const rj_normalize_schedule *s, const rj_write_panel *panel, int array,
                        int lane);

/* The slot of a vector's elements that a slot of its floats has. */
int rj_write_slot(const rj_normalize_schedule *s, int slot);

/* How one vector of a panel is loaded from an array. */
rj_windows rj_write_windows(const rj_normalize_schedule *s, const rj_write_panel *panel, int array,
                            int vector, const rj_tuning *tuning);

#endif
