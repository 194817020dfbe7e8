/* A second input is a constant tensor that holds the axes, the multiples or the shape. */
#ifndef RJ_SHAPE_INFER_SECOND_INPUT_H
#define RJ_SHAPE_INFER_SECOND_INPUT_H

#include "shape/infer/request.h"

/* Points the request's `list` at the elements of `tensor`, unless the op's own list wins. */
rj_status rj_request_read_second_input(rj_request *request, const rj_tensor *tensor);

#endif
