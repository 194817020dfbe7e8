/* The types, shape and memory order of a request's results. */
#ifndef REDJIT_PYTHON_LAYOUT_H
#define REDJIT_PYTHON_LAYOUT_H

#include "api.h"

typedef struct {
    int count;
    rj_dtype dtypes[RJ_MAX_OUTPUTS];
    int64_t elements; /* of each, but a normalisation's statistics */
    rj_list shape;
    rj_list strides;     /* in elements; dense, unless they are those of a normalisation's `out` */
    rj_list stats_shape; /* of a normalisation's statistics, which are in C order; or unset */
} result_layout;

/* A reduction's results follow the memory order of the data's kept axes, and a normalisation's that
 * of all its axes. A tile is in C order. */
bool layout_infer(const rj_op *op, const rj_tensor *inputs, int count, result_layout *layout);
void layout_in_c_order(const rj_inference *result, result_layout *layout);
/* The layout that a normalisation's statistics have, at their own indices. */
void layout_of_stats(const result_layout *layout, result_layout *stats);
/* The options under which a kernel writes that layout. */
rj_options layout_options(const result_layout *layout);
/* A new tuple of the list's entries, each times `scale`. */
PyObject *list_as_tuple(const rj_list *list, int64_t scale);

#endif
