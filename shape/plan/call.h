/* Checks the shape and the strides that one call of a flexible kernel brings. */
#ifndef RJ_SHAPE_PLAN_CALL_H
#define RJ_SHAPE_PLAN_CALL_H

#include "shape/plan/plan.h"

typedef struct {
    int64_t outputs; /* elements of each output */
    int64_t count;   /* elements of each slice */
} rj_call_size;

/* Refuses all that rj_compile would refuse of the same shape, and what contradicts the plan. */
rj_status rj_check_call(const rj_plan *plan, const rj_list *shape, const rj_list *strides,
                        rj_call_size *size);

#endif
