/* What a nest prefetches. A box is one block of one strip. While a box is read, in whatever order
 * its tiles need, a later one is fetched into L2 in the order of memory, which is the order that
 * memory serves best. */
#ifndef RJ_SHAPE_LOOKAHEAD_H
#define RJ_SHAPE_LOOKAHEAD_H

#include "shape/nest.h"

rj_lookahead rj_plan_lookahead(const rj_plan *plan, const rj_nest *nest, bool is_light);

#endif
