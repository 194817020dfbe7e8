/* The fold brings each output's lanes down to one at the end of a block. Each level pairs the first
 * half of an output's lanes with the second half, and all outputs fold side by side. For two
 * outputs a and b, with three lanes each:
 *
 *   before    a0     b0     a1  b1  a2  b2
 *   level 1   a0+a2  b0+b2  a1  b1            a1 and b1 have no partner, and stay
 *   level 2   a0+a2+a1      b0+b2+b1
 *
 * The lanes that are left stay packed, so each level is two constant shuffles and one operation for
 * each vector, and the results come out with a lane for each output. */
#ifndef RJ_SCHEDULE_REDUCE_FOLD_H
#define RJ_SCHEDULE_REDUCE_FOLD_H

#include "shape/schedule/reduce/panel.h"

/* One level of a fold. */
typedef struct {
    int count;                /* lanes that are left */
    int reduced;              /* for each output */
    int first[RJ_MAX_LANES];  /* the two lanes of the level before that make each one; */
    int second[RJ_MAX_LANES]; /* the same lane twice if it has no partner */
    int keys[RJ_MAX_LANES];   /* kept * stride + reduced, of each lane */
    int stride;
} rj_fold;

void rj_fold_begin(const rj_lanes *lanes, const rj_panel *panel, rj_fold *fold);
/* Moves to the next level. Gives false once each output has one lane. */
bool rj_fold_next(rj_fold *fold);

#endif
