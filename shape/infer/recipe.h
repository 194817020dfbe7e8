/* A recipe says what a kernel does with each slice: the statistics, their types, and the few
 * attributes that change the arithmetic. It holds no shape, and no trace of the dialect. */
#ifndef RJ_SHAPE_INFER_RECIPE_H
#define RJ_SHAPE_INFER_RECIPE_H

#include "redjit_shape.h"

typedef enum { RJ_WORK_REDUCE, RJ_WORK_COPY } rj_work;

/* It has no padding, and what does not apply is 0, so that recipes compare and hash as bytes. */
typedef struct {
    uint8_t work;  /* rj_work */
    uint8_t dtype; /* rj_dtype; for a copy, the unsigned type of the element's size */
    uint8_t output_count;
    uint8_t skip_nan;             /* never set for integers */
    uint8_t last_index;           /* never set without argmin or argmax */
    uint8_t zero_without_freedom; /* var is 0 once the correction reaches the count */
    uint8_t quantized;
    uint8_t role; /* rj_role of shape/plan/plan.h; inference leaves it 0 */
    int32_t in_zero_point;
    int32_t out_zero_point;
    double in_scale;
    double out_scale;
    double correction;
    double coeff;                       /* 0: none */
    uint8_t stats[RJ_MAX_OUTPUTS];      /* rj_stat */
    uint8_t out_dtypes[RJ_MAX_OUTPUTS]; /* rj_dtype; for a copy, `dtype` */
} rj_recipe;

#endif
