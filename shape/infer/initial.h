/* A reduction's initial value, which counts as one more element of each slice. */
#ifndef RJ_SHAPE_INFER_INITIAL_H
#define RJ_SHAPE_INFER_INITIAL_H

#include "shape/infer/request.h"

/* Puts the op's value into the recipe, which has its result types. */
rj_status rj_request_take_initial(rj_request *request);

#endif
