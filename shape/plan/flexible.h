/* The plans of flexible kernels, which take some extents and strides with each call. */
#ifndef RJ_SHAPE_PLAN_FLEXIBLE_H
#define RJ_SHAPE_PLAN_FLEXIBLE_H

#include "shape/plan/plan.h"

/* As rj_plan_make, but the inputs' extents and strides may be RJ_UNKNOWN, and so may the extents of
 * a broadcast's shape. */
rj_status rj_flexible_plan_make(const rj_op *op, const rj_tensor *inputs, size_t input_count,
                                const rj_list *out_strides, rj_plan *plan);

#endif
