/* Schedules a selection. */
#ifndef RJ_SHAPE_SCHEDULE_SELECT_SCHEDULER_H
#define RJ_SHAPE_SCHEDULE_SELECT_SCHEDULER_H

#include "shape/schedule/select/select_schedule.h"
#include "shape/target/tuning.h"

/* From the best to the one that suits every call. */
typedef enum {
    RJ_NETWORK_ON_FIRST_LOOP, /* of the kept loops that may fill a vector */
    RJ_NETWORK_ON_SECOND_LOOP,
    RJ_SCAN_OF_TILES,
    RJ_SCAN_OF_SLICES,
    RJ_WAY_END
} rj_select_way;

/* Gives false if the way suits no call of the plan, which may be exact or flexible. */
bool rj_schedule_selection(const rj_plan *plan, rj_select_way way, const rj_tuning *tuning,
                           rj_select_schedule *schedule);

/* Whether the schedule serves every call of the plan. */
bool rj_selection_serves_all(const rj_plan *plan, const rj_select_schedule *schedule);

/* The first way that serves a call in which the loops have these extents. */
rj_select_way rj_select_way_for(const rj_plan *plan, const int64_t *extents,
                                const rj_tuning *tuning);

#endif
