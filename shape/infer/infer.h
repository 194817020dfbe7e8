/* Makes a request from an op and its inputs, and says what its outputs are. The op and the inputs
 * have come through shape/base/sized.h, and must outlive the request. */
#ifndef RJ_SHAPE_INFER_INFER_H
#define RJ_SHAPE_INFER_INFER_H

#include "shape/infer/request.h"

rj_status rj_request_make(rj_edition edition, const rj_op *op, const rj_tensor *inputs,
                          size_t input_count, rj_request *request);

/* The same, but for slices of `count` elements, whatever the reduced extents are. An accumulation
 * asks so whether the results would still be defined, and fit their types, after a batch. */
rj_status rj_request_make_for_count(rj_edition edition, const rj_op *op, const rj_tensor *inputs,
                                    size_t input_count, int64_t count, rj_request *request);

/* The axes that a reduction reduces, rising. Unset for the other kinds of op. */
rj_list rj_request_reduced_axes(const rj_request *request);

/* Writes what rj_infer says of a request, over all of `*inference`. */
void rj_request_describe(const rj_request *request, rj_inference *inference);

#endif
