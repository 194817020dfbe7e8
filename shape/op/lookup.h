/* Each framework's names for its ops. */
#ifndef RJ_SHAPE_OP_LOOKUP_H
#define RJ_SHAPE_OP_LOOKUP_H

#include "redjit_shape.h"

/* The name that the op's dialect has for its kind and statistics, or NULL. Static. */
const char *rj_op_framework_name(const rj_op *op);

#endif
