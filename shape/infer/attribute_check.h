/* Whether an op's attributes make sense together, and for its kind and its dialect. */
#ifndef RJ_SHAPE_INFER_ATTRIBUTE_CHECK_H
#define RJ_SHAPE_INFER_ATTRIBUTE_CHECK_H

#include "redjit_shape.h"

/* For an op that has passed rj_check_op. */
rj_status rj_check_attributes(const rj_op *op);

#endif
