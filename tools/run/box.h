/* Boxes within a dense array, and where their elements lie in it. */
#ifndef TOOLS_RUN_BOX_H
#define TOOLS_RUN_BOX_H

#include <redjit.h>

typedef struct {
    rj_list shape;
    rj_list order; /* the axes in memory, outermost first */
} grid;

typedef struct {
    rj_list start;
    rj_list shape;
} box;

/* Boxes of shape `step` cover the grid in its own order, and are cut short at its far edges. An
 * empty axis has one box. */
int64_t box_count(const grid *whole, const rj_list *step);
box box_at(const grid *whole, const rj_list *step, int64_t index);

/* A box lies in the grid as runs of this many adjacent elements. */
int64_t run_length(const grid *whole, const rj_list *shape);
/* The position in the grid of the box's element `index`, both counted in the grid's order. */
int64_t position_of(const grid *whole, const box *part, int64_t index);

#endif
