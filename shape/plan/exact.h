/* The plans of exact kernels, which serve one shape. */
#ifndef RJ_SHAPE_PLAN_EXACT_H
#define RJ_SHAPE_PLAN_EXACT_H

#include "shape/infer/request.h"
#include "shape/plan/plan.h"

/* Checks a request, infers it, and makes its plan. `out_strides` may be NULL or unset. The op and
 * the inputs have come through shape/base/sized.h. */
rj_status rj_plan_make(const rj_op *op, const rj_tensor *inputs, size_t input_count,
                       const rj_list *out_strides, rj_plan *plan);
/* The same for a part of a larger array, whose flat index has these strides along the axes. */
rj_status rj_plan_make_part(rj_edition edition, const rj_op *op, const rj_tensor *parts,
                            size_t input_count, const int64_t *index_strides, rj_plan *plan);

/* `strides` may be NULL or unset. */
rj_status rj_check_out_strides(const rj_request *request, const rj_list *strides);

#endif
