/* What keeps a nest's results within their bounds: second looks, compensation, and room for
 * positions. */
#ifndef RJ_SHAPE_GUARD_H
#define RJ_SHAPE_GUARD_H

#include "shape/nest.h"

/* Takes a nest with its final blocks. */
void rj_nest_guard(const rj_plan *plan, rj_nest *nest);

/* Whether a variance may first be tried with no shift. */
bool rj_may_hurry(const rj_method *method, int64_t count);

#endif
