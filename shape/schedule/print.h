/* The plan dump. docs/architecture.md explains each of its lines. */
#ifndef RJ_SHAPE_SCHEDULE_PRINT_H
#define RJ_SHAPE_SCHEDULE_PRINT_H

#include "shape/schedule/schedule.h"

#include <stdio.h>

/* Prints the plan, then the schedule. */
void rj_schedule_print(const rj_schedule *schedule, FILE *out);

/* Prints a flexible plan, then each variant, which it schedules in `room`. */
void rj_variants_print(const rj_plan *plan, const rj_tuning *tuning, rj_schedule *room, FILE *out);

/* One loop's extent and strides. */
void rj_loop_print(const rj_plan *plan, int loop, FILE *out);

#endif
