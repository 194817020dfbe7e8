/* A request is an op applied to its input, checked, with the dialect's rules and defaults worked
 * in. Inference and the plan are both read off it. */
#ifndef RJ_SHAPE_INFER_REQUEST_H
#define RJ_SHAPE_INFER_REQUEST_H

#include "shape/infer/recipe.h"
#include "shape/op/dialect.h"

/* Along each axis, the large side (a reduction's input, a copy's output) is `repeats` runs of the
 * small side's `kept` elements. So a reduced or broadcast axis has `kept` 1. Either may be
 * RJ_UNKNOWN. */
typedef struct {
    int64_t kept;
    int64_t repeats;
} rj_axis;

/* Only the used entries of its lists are written, as making one is part of every cache hit. */
typedef struct {
    const rj_op *op;
    const rj_dialect_row *dialect;
    const rj_tensor *input;
    int64_t in_elements; /* RJ_UNKNOWN if an extent is */
    const rj_list *list; /* the axes, the multiples or the shape: the op's, or `constant` */
    rj_list constant;    /* a second input's elements */

    int rank;         /* of the large side; a copy's input may lack leading axes */
    uint64_t dropped; /* a bit for each axis that the output lacks */
    rj_axis axes[RJ_MAX_RANK];

    rj_recipe recipe;
    rj_list shape;   /* of every output */
    int64_t outputs; /* elements of each */
    int64_t count;   /* elements of each slice, with 1 for an unknown extent */
    int out_bytes;   /* of the widest output type */
} rj_request;

rj_status rj_request_make(rj_edition edition, const rj_op *op, const rj_tensor *inputs,
                          size_t input_count, rj_request *request);

/* The same, but for slices of `count` elements, whatever the reduced extents are. */
rj_status rj_request_make_for_count(rj_edition edition, const rj_op *op, const rj_tensor *inputs,
                                    size_t input_count, int64_t count, rj_request *request);

/* Writes what rj_infer says of a request. */
rj_status rj_request_describe(const rj_request *request, rj_inference *inference);

/* Fills in `recipe`, from everything above it and `count`. */
rj_status rj_request_write_recipe(rj_request *request);

#endif
