/* The recipe of a median or of quantiles. */
#ifndef RJ_SHAPE_INFER_SELECT_RECIPE_H
#define RJ_SHAPE_INFER_SELECT_RECIPE_H

#include "shape/infer/request.h"

/* For a request whose operands are in its recipe already. */
rj_status rj_request_write_selection(rj_request *request);

/* Whether the result's type has a NaN or a NaT, for a slice that has no quantile. */
static inline bool rj_has_void_value(const rj_recipe *recipe) {
    return rj_dtypes[recipe->out_dtypes[0]].is_float || recipe->is_of_times;
}

/* Fails if it has none, for slices that are empty. */
rj_status rj_check_empty_selection(const rj_recipe *recipe);

#endif
