/* Chooses a request's result types, and keeps the attributes that change its arithmetic. */
#ifndef RJ_SHAPE_INFER_RECIPE_WRITE_H
#define RJ_SHAPE_INFER_RECIPE_WRITE_H

#include "shape/infer/request.h"

/* Fills in `recipe`, for a request that has its axes and its `count`. */
rj_status rj_request_write_recipe(rj_request *request);

/* Whether the statistic of an empty slice is a value, and no error. */
bool rj_has_empty_value(const rj_request *request, const rj_stat_row *stat);

#endif
