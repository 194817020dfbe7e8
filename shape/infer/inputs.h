/* Sorts a request's inputs by their roles, and checks the masks and the weights. */
#ifndef RJ_SHAPE_INFER_INPUTS_H
#define RJ_SHAPE_INFER_INPUTS_H

#include "shape/infer/request.h"

/* Fills in `input`, `in_elements`, `sides` and `storage`, and reads a constant second input. */
rj_status rj_request_take_inputs(rj_request *request, const rj_tensor *inputs, size_t input_count);

/* The first input after the data that has the role, or NULL. */
const rj_tensor *rj_input_with_role(const rj_tensor *inputs, size_t input_count,
                                    rj_tensor_role role);

/* Copies the inputs without their strides, which may be unknown, as inference does not take them.
 */
void rj_inputs_without_strides(const rj_tensor *inputs, size_t input_count, rj_tensor *dense);

#endif
