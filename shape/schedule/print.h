/* The plan dump. docs/architecture.md explains each of its lines. */
#ifndef RJ_SHAPE_SCHEDULE_PRINT_H
#define RJ_SHAPE_SCHEDULE_PRINT_H

#include "shape/schedule/schedule.h"

#include <stdio.h>

/* Prints the plan, then the schedule. */
void rj_schedule_print(const rj_schedule *schedule, FILE *out);

#endif
