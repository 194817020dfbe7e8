/* The recipe of a normalisation. */
#ifndef RJ_SHAPE_INFER_NORM_RECIPE_H
#define RJ_SHAPE_INFER_NORM_RECIPE_H

#include "shape/infer/request.h"

/* Takes a request whose recipe has its work, its types and its operands. */
rj_status rj_request_write_norm(rj_request *request);

#endif
