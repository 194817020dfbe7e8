/* The schedule of a copy, as plain data. Each loop is cut twice: into blocks, and a block into
 * panels. One block of every loop makes a unit, which threads share. One panel of every loop makes
 * a run of straight-line code. scheduler.c fills it in. */
#ifndef RJ_SCHEDULE_COPY_COPY_SCHEDULE_H
#define RJ_SCHEDULE_COPY_COPY_SCHEDULE_H

#include "shape/schedule/copy/panel.h"

/* The last block takes what is left, which is never less than a panel. Within a block, the last
 * panel overlaps the one before it. So no two units of a copy write the same output. */
typedef struct {
    int64_t block; /* in steps of the loop */
    int64_t blocks;
} rj_copy_cut;

static inline int64_t rj_copy_last_block(const rj_loop *loop, const rj_copy_cut *cut) {
    return loop->extent - (cut->blocks - 1) * cut->block;
}

/* Lines a loop's stores up with whole vectors, at any address: its panels start
 * (address / grain * factor) % period steps early, and the first moves back in. For f32 in vectors
 * of 8, at an address 3 elements past a vector's start, they begin at steps 0, 5, 13 and so on. */
typedef struct {
    int loop;
    int64_t period; /* a power of two; 0 if the panels stay where they are */
    int64_t grain;  /* in bytes */
    int64_t factor;
} rj_copy_skew;

/* The loops around one panel. They go by their number in the plan, and lists of them start with the
 * innermost. */
typedef struct {
    rj_copy_panel panel;
    rj_windows loads[RJ_MAX_STORES]; /* for the vector of each of the panel's stores */

    /* units.c */
    rj_copy_cut cuts[RJ_MAX_LOOPS];
    int64_t units;
    int64_t most_panels[RJ_MAX_FLEXIBLE_LOOPS]; /* that a call of a variant puts in one block */

    /* order.c */
    int digit_count;
    int digits[RJ_MAX_LOOPS]; /* the loops of several blocks; each is a digit of a unit's number */
    int panel_loop_count;
    int panel_loops[RJ_MAX_LOOPS]; /* the loops whose blocks hold several panels */
    int hoisted; /* so many of those only repeat, and the loads stand outside them */

    /* memory.c */
    rj_copy_skew skew;
    bool bypasses_cache; /* the aligned panels are stored non-temporally */
    /* Each panel prefetches what its counterpart in the next unit will touch. */
    bool prefetches_source;
    bool prefetches_output;
} rj_copy_nest;

typedef struct {
    rj_copy_nest nest;
    double cycles; /* a rough estimate, for one thread */
    /* If the nest's panel is staged, each stage is a small copy of its own: see staging.h. */
    rj_plan stage_plans[RJ_COPY_STAGES];
    rj_copy_nest stage_nests[RJ_COPY_STAGES];
} rj_copy_schedule;

#endif
