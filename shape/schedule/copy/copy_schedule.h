/* The schedule of a copy. Each loop is cut twice: into blocks, and a block into panels. One block
 * of every loop makes a unit, and one panel of every loop makes a run of straight-line code. */
#ifndef RJ_SCHEDULE_COPY_COPY_SCHEDULE_H
#define RJ_SCHEDULE_COPY_COPY_SCHEDULE_H

#include "shape/schedule/copy/staging.h"

#include <stdio.h>

/* The last block takes what is left, which is never less than a panel. Within a block, the last
 * panel overlaps the one before it. So no two units write the same output. */
typedef struct {
    int64_t block; /* in steps of the loop */
    int64_t blocks;
} rj_copy_cut;

static inline int64_t rj_copy_last_block(const rj_loop *loop, const rj_copy_cut *cut) {
    return loop->extent - (cut->blocks - 1) * cut->block;
}

/* A loop's panels start (address / grain * factor) % period steps early, which puts their stores on
 * whole vectors. */
typedef struct {
    int loop;
    int64_t period; /* a power of two; 0 if the panels stay where they are */
    int64_t grain;  /* in bytes */
    int64_t factor;
} rj_copy_skew;

/* Loops go by their number in the plan, and lists of them start with the innermost. */
typedef struct {
    int64_t units;
    double cycles; /* a rough estimate, for one thread */
    rj_copy_panel panel;
    rj_copy_cut cuts[RJ_MAX_LOOPS];
    int digit_count;
    int digits[RJ_MAX_LOOPS]; /* the loops of several blocks: a unit's number has a digit for each
                               */
    int panel_loop_count;
    int panel_loops[RJ_MAX_LOOPS]; /* the loops whose blocks hold several panels */
    int hoisted; /* so many panel_loops only repeat, and the loads stand outside them */
    rj_copy_skew skew;
    bool bypasses_cache; /* the skewed panels bypass the cache */
    /* Each panel prefetches what its counterpart in the next unit will touch. */
    bool prefetches_source;
    bool prefetches_output;
} rj_copy_schedule;

/* The plan has at least one output. */
void rj_schedule_copy(const rj_plan *plan, const rj_tuning *tuning, rj_copy_schedule *schedule);
/* The schedule of a plan from rj_copy_stage_plan. */
void rj_schedule_stage(const rj_plan *plan, const rj_tuning *tuning, rj_copy_schedule *schedule);
void rj_copy_schedule_print(const rj_copy_schedule *schedule, FILE *out);

#endif
