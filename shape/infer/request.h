/* A request is an op applied to its input, checked, with the dialect's rules and defaults worked
 * in. Inference and the plan are both read off it. */
#ifndef RJ_SHAPE_INFER_REQUEST_H
#define RJ_SHAPE_INFER_REQUEST_H

#include "shape/infer/recipe.h"
#include "shape/op/dialect.h"

/* Every kind of op relates a large array to a small one: a reduction's input to its output, or a
 * copy's output to its input. Along each axis, the large one is `repeats` runs of the small one's
 * `kept` elements:
 *
 *     an axis of 6 that a sum keeps        kept 6, repeats 1
 *     an axis of 6 that a sum reduces      kept 1, repeats 6
 *     an axis of 1 that is broadcast to 6  kept 1, repeats 6
 *     an axis of 2 that is tiled 3 times   kept 2, repeats 3 (and so is that tile's gradient)
 *
 * Either may be RJ_UNKNOWN. */
typedef struct {
    int64_t kept;
    int64_t repeats;
} rj_axis;

/* Every cache hit makes one, so only the used entries of its lists are written. */
typedef struct {
    const rj_op *op;
    const rj_dialect_row *dialect;
    const rj_tensor *input;
    int64_t in_elements;                 /* RJ_UNKNOWN if an extent is */
    const rj_tensor *sides[RJ_SIDE_END]; /* or NULL */
    rj_storage storage[RJ_OPERAND_END];
    const rj_list *list; /* the axes, the multiples or the shape: the op's, or `constant` */
    rj_list constant;    /* a second input's elements */

    int rank;         /* of the large array; a copy's input may lack leading axes */
    uint64_t reduced; /* a bit for each axis that the slices span, if the op has `axes` */
    uint64_t dropped; /* a bit for each axis that the output lacks */
    rj_axis axes[RJ_MAX_RANK];

    rj_recipe recipe;
    rj_list shape;   /* of every output; for a normalisation, of its statistics */
    int64_t outputs; /* elements of each */
    int64_t count;   /* elements of each slice, with 1 for an unknown extent */
    int out_bytes;   /* of the widest output type */
} rj_request;

/* Of the first output. */
static inline const rj_list *rj_result_shape(const rj_request *request) {
    return request->recipe.norm ? &request->input->shape : &request->shape;
}

static inline int64_t rj_result_elements(const rj_request *request) {
    return request->recipe.norm ? request->in_elements : request->outputs;
}

#endif
