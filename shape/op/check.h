/* What can be checked of an op or a tensor alone. Once these pass, every enum and count in them is
 * safe to index with, but for a tensor's role, and every rj_real is finite. An op that passes can
 * be written as text, but may still make no sense: shape/infer/attribute_check.h decides that. */
#ifndef RJ_SHAPE_OP_CHECK_H
#define RJ_SHAPE_OP_CHECK_H

#include "redjit_shape.h"

rj_status rj_check_op(const rj_op *op);
rj_status rj_check_stats(const rj_stats *stats);
/* `*elements` is RJ_UNKNOWN if an extent is. */
rj_status rj_check_input(const rj_tensor *input, int64_t *elements);

#endif
