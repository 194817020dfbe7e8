/* The schedule of a copy. Each loop is cut twice: into blocks, and a block into tiles. One block of
 * every loop makes a unit, and one tile of every loop makes a run of straight-line code. */
#ifndef RJ_SHAPE_COPYING_H
#define RJ_SHAPE_COPYING_H

#include "shape/copy_stage.h"

#include <stdio.h>

/* The last block takes what is left, which is never less than a tile. Within a block, the last tile
 * overlaps the one before it. So no two units write the same output. */
typedef struct {
    int64_t block; /* in steps of the loop */
    int64_t blocks;
} rj_copy_cut;

static inline int64_t rj_copy_last_block(const rj_loop *loop, const rj_copy_cut *cut) {
    return loop->extent - (cut->blocks - 1) * cut->block;
}

/* A loop's tiles start (address / grain * factor) % period steps early, which puts their stores on
 * whole vectors. */
typedef struct {
    int loop;
    int64_t period; /* a power of two; 0 if the tiles stay where they are */
    int64_t grain;  /* in bytes */
    int64_t factor;
} rj_copy_skew;

/* Loops go by their number in the plan, and lists of them start with the innermost. */
typedef struct {
    int64_t units;
    double cycles; /* a rough estimate, for one thread */
    rj_copy_tile tile;
    rj_copy_cut cuts[RJ_MAX_LOOPS];
    int digit_count;
    int digits[RJ_MAX_LOOPS]; /* the loops of several blocks: a unit's number has a digit for each
                               */
    int sweep_count;
    int sweeps[RJ_MAX_LOOPS]; /* the loops whose blocks hold several tiles */
    int hoisted;              /* so many sweeps only repeat, and the loads stand outside them */
    rj_copy_skew skew;
    bool streams; /* the skewed tiles bypass the cache */
    /* Each tile prefetches what its counterpart in the next unit will touch. */
    bool prefetches_source;
    bool prefetches_output;
} rj_copying;

/* The plan has at least one output. */
void rj_copying_make(const rj_plan *plan, const rj_tuning *tuning, rj_copying *copying);
/* The schedule of a plan from rj_copy_stage_plan. */
void rj_copying_make_stage(const rj_plan *plan, const rj_tuning *tuning, rj_copying *copying);
void rj_copying_print(const rj_copying *copying, FILE *out);

#endif
