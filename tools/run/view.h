/* A request as axes that are each kept, reduced or repeated, so that any box of it is a request. */
#ifndef TOOLS_RUN_VIEW_H
#define TOOLS_RUN_VIEW_H

#include "common/request.h"
#include "run/box.h"

/* The results lack the reduced axes, and the input lacks the repeated ones. But a normalisation's
 * first result has every axis. */
typedef enum { KEPT, REDUCED, REPEATED } role;

typedef struct {
    rj_op op; /* one that has slices, or a broadcast that lacks its shape */
    bool normalises;
    rj_list shape;
    role roles[RJ_MAX_RANK];
    rj_list c_order; /* of the axes in a file, outermost first */
    rj_list fortran_order;
} view;

/* An op that has slices keeps its axes. Those of other ops are each split into the repeats
 * and the rest. */
view view_of(const request *asked);
/* `list` with `value` at each axis that has the role. */
rj_list view_fill(const view *seen, rj_list list, role which, int64_t value);
/* The box in an array that lacks the role's axes. */
box view_project(const view *seen, const box *part, role lacking);
/* What a box gives of one output, and all of that output. */
box view_result_box(const view *seen, const box *part, int output);
grid view_result(const view *seen, int output);
/* How many slices a box of this shape meets. */
int64_t view_slices(const view *seen, const rj_list *shape);

#endif
