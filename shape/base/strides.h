/* The strides of a dense array. This is a header alone, so that the tools can share it. */
#ifndef RJ_SHAPE_BASE_STRIDES_H
#define RJ_SHAPE_BASE_STRIDES_H

#include "redjit_shape.h"

/* Writes a stride in elements for each axis. `order` lists the axes as they lie in memory,
 * outermost first, or is NULL for C order. Shape (2, 3, 4) has strides (12, 4, 1) in C order, and
 * (1, 2, 6) in the order (2, 1, 0).
 *
 * Gives false if they overflow, which they cannot for a shape that inference has accepted. */
static inline bool rj_dense_strides(const rj_list *shape, const int64_t *order, int64_t *strides) {
    int64_t stride = 1;
    bool overflows = false;
    for (int i = shape->count - 1; i >= 0; i--) {
        const int64_t axis = order ? order[i] : i;
        strides[axis] = stride;
        overflows |= __builtin_mul_overflow(stride, shape->at[axis], &stride);
    }
    return !overflows;
}

#endif
