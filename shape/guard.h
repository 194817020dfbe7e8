/* What keeps a nest's results within their bounds: second looks, compensation, and room for
 * positions. */
#ifndef RJ_SHAPE_GUARD_H
#define RJ_SHAPE_GUARD_H

#include "shape/nest.h"

/* Takes a nest with its final blocks. */
void rj_nest_guard(const rj_plan *plan, rj_nest *nest);

#endif
