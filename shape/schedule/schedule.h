/* A schedule says how a plan runs on one target. It is plain data, and the emitters follow it. */
#ifndef RJ_SHAPE_SCHEDULE_SCHEDULE_H
#define RJ_SHAPE_SCHEDULE_SCHEDULE_H

#include "shape/schedule/copy/copy_schedule.h"
#include "shape/schedule/reduce/reduce_schedule.h"

#include <stdio.h>

typedef enum {
    RJ_FORM_ROW,
    RJ_FORM_COLUMN,
    RJ_FORM_NARROW_COLUMN,
    RJ_FORM_SHORT_ROW,
    RJ_FORM_STRIDED,
    RJ_FORM_COPY,
    RJ_FORM_END
} rj_form;

typedef struct {
    const char *name;
    const char *reason;
} rj_form_row;

extern const rj_form_row rj_forms[RJ_FORM_END];

typedef struct {
    const rj_plan *plan;
    const rj_tuning *tuning;
    rj_form form;
    int64_t units; /* runs of outputs, which threads share; 0 if there is no output */
    int64_t chunks;
    int64_t max_threads;
    double cycles; /* an estimate, for one thread */
    union {
        rj_reduce_schedule reduce;
        rj_copy_schedule copy;
    };
} rj_schedule;

/* The schedule points to `plan`. */
void rj_schedule_make(const rj_plan *plan, const rj_tuning *tuning, rj_schedule *schedule);

/* Prints the plan, then the schedule. */
void rj_schedule_print(const rj_schedule *schedule, FILE *out);

#endif
