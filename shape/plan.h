/* A plan says what a kernel computes: a recipe, and a nest of loops. Requests that mean the same
 * work get the same plan. */
#ifndef RJ_SHAPE_PLAN_H
#define RJ_SHAPE_PLAN_H

#include "redjit_shape.h"

/* Every loop has an extent of 2 or more, so RJ_MAX_ELEMENTS bounds their number. */
enum { RJ_MAX_LOOPS = 48 };

/* Strides are in elements. A reduced loop has `out` 0; a tiled loop has `in` 0. */
typedef struct {
    int64_t extent;
    int64_t in;
    int64_t out;
    int64_t index; /* of the flat index over the reduced axes; 0 unless an index is asked for */
} rj_loop;

typedef enum { RJ_WORK_REDUCE, RJ_WORK_COPY } rj_work;

/* What happens to each slice. It has no padding, and what does not apply is 0, so that recipes
 * compare and hash as bytes. */
typedef struct {
    uint8_t work;  /* rj_work */
    uint8_t dtype; /* rj_dtype; for a copy, the unsigned type of the element's size */
    uint8_t output_count;
    uint8_t skip_nan;            /* never set for integers */
    uint8_t last_index;          /* never set without argmin or argmax */
    uint8_t zero_without_spread; /* var is 0 once the correction reaches the count */
    uint8_t quantized;
    uint8_t unused;
    int32_t in_zero_point;
    int32_t out_zero_point;
    double in_scale;
    double out_scale;
    double correction;
    double coeff;                       /* 0: none */
    uint8_t stats[RJ_MAX_OUTPUTS];      /* rj_stat */
    uint8_t out_dtypes[RJ_MAX_OUTPUTS]; /* rj_dtype; for a copy, `dtype` */
} rj_recipe;

/* The first rj_plan_size() bytes are the plan's identity. */
typedef struct {
    rj_recipe recipe;
    int64_t outputs;   /* elements of each output; if 0, there are no loops */
    int64_t count;     /* elements of each slice; if 0, there are no reduced loops */
    int64_t in_start;  /* where the loops begin: no `in` stride of a reduction is negative, */
    int64_t out_start; /* and no `out` stride of a copy */
    int64_t index_start;
    int64_t loop_count;
    /* Innermost first. A reduction's go by rising `in`, with 0 last; a copy's by rising `out`. */
    rj_loop loops[RJ_MAX_LOOPS];
} rj_plan;

/* Checks a request, infers it, and makes its plan. `out_strides` may be NULL or unset. */
rj_status rj_plan_make(const rj_op *op, const rj_tensor *inputs, size_t input_count,
                       const rj_list *out_strides, rj_plan *plan);

static inline size_t rj_plan_size(const rj_plan *plan) {
    return offsetof(rj_plan, loops) + (size_t)plan->loop_count * sizeof(rj_loop);
}

uint64_t rj_plan_hash(const rj_plan *plan, uint64_t seed);

#endif
