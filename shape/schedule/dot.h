/* Draws an op and its loop nest, for Graphviz. */
#ifndef RJ_SHAPE_SCHEDULE_DOT_H
#define RJ_SHAPE_SCHEDULE_DOT_H

#include "shape/schedule/schedule.h"

/* `plan` is that of the op on these inputs, and `schedule` its own or its first variant's. The
 * caller frees `*text`. */
rj_status rj_dot_draw(const rj_op *op, const rj_tensor *inputs, size_t input_count,
                      const rj_plan *plan, const rj_schedule *schedule, char **text, size_t *size);

#endif
