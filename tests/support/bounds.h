/* The guarantees of docs/numerics.md, as the values that an output may hold. */
#ifndef RJ_TESTS_BOUNDS_H
#define RJ_TESTS_BOUNDS_H

#include "tests/support/reference.h"

/* If only NaN will do, `low` and `high` are NaN. */
typedef struct {
    quad low;
    quad high;
    bool takes_nan;
} allowed_range;

allowed_range bounds_of(rj_stat stat, const exact_result *exact, rj_dtype input, rj_dtype result);
/* An end beyond a float type's range becomes infinite. */
allowed_range bounds_with_overflow(allowed_range range, rj_dtype result);
bool bounds_admit(const allowed_range *range, quad value);

#endif
