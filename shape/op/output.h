/* What each output of an op holds. */
#ifndef RJ_SHAPE_OP_OUTPUT_H
#define RJ_SHAPE_OP_OUTPUT_H

#include "redjit_shape.h"

typedef struct {
    char text[48];
} rj_output_text;

/* Such as "mean" or "quantile 0.25". It is empty for the result of a copy or a normalisation. */
rj_output_text rj_output_name(const rj_op *op, int output);

#endif
