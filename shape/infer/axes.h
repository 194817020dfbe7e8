/* Which axes a reduction reduces, and whether they stay, by its dialect's rules. */
#ifndef RJ_SHAPE_INFER_AXES_H
#define RJ_SHAPE_INFER_AXES_H

#include "shape/infer/request.h"

/* Axes 0 to `count` - 1, as a set with a bit for each. */
static inline uint64_t rj_first_axes(int count) {
    return count == RJ_MAX_RANK ? UINT64_MAX : (UINT64_C(1) << count) - 1;
}

/* Fills in `rank`, `reduced`, `dropped` and `axes`. */
rj_status rj_find_reduced_axes(rj_request *request);

#endif
