/* A second input is a constant tensor that holds the axes or the multiples. */
#ifndef RJ_SHAPE_CONSTANT_H
#define RJ_SHAPE_CONSTANT_H

#include "shape/request.h"

/* Points the request's `list` at the elements of `tensor`, in place of the op's own list. */
rj_status rj_request_read_constant(rj_request *request, const rj_tensor *tensor);

#endif
