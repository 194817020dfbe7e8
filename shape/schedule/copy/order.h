/* The order of a copy's units, and of the loops within a unit. */
#ifndef RJ_SCHEDULE_COPY_ORDER_H
#define RJ_SCHEDULE_COPY_ORDER_H

#include "shape/schedule/copy/copy_schedule.h"

/* Takes a nest with its units. */
void rj_order_loops(const rj_plan *plan, rj_copy_nest *nest);

#endif
