/* Chooses a selection's method and its result type. */
#include "shape/infer/select_recipe.h"

#include "shape/base/error.h"
#include "shape/op/method.h"

#include <string.h>

static rj_dtype default_dtype(const rj_recipe *recipe) {
    const bool keeps = rj_dtypes[recipe->dtype].is_float || recipe->is_of_times ||
                       rj_gives_element(recipe->method);
    return keeps ? recipe->dtype : RJ_F64;
}

static rj_status check_result(const rj_recipe *recipe, rj_dtype result) {
    const char *name = rj_dtype_name(result);
    if (recipe->is_of_times && result != RJ_I64)
        return rj_fail(RJ_ERROR_TYPE, "out_dtype is %s, but a quantile of times is a time, in i64",
                       name);
    if (rj_dtypes[result].is_float || result == default_dtype(recipe))
        return RJ_OK;
    if (rj_gives_element(recipe->method))
        return rj_fail(RJ_ERROR_TYPE, "out_dtype is %s, but must be a float type or the data's, %s",
                       name, rj_dtype_name(recipe->dtype));
    return rj_fail(
        RJ_ERROR_TYPE,
        "out_dtype is %s, but a result that may lie between two elements needs a float type", name);
}

rj_status rj_check_empty_selection(const rj_recipe *recipe) {
    if (rj_has_void_value(recipe))
        return RJ_OK;
    return rj_fail(RJ_ERROR_ARGUMENT,
                   "a quantile of an empty slice has no value in %s: a reduced axis has extent 0",
                   rj_dtype_name(recipe->out_dtypes[0]));
}

rj_status rj_request_write_selection(rj_request *request) {
    const rj_op *op = request->op;
    rj_recipe *recipe = &request->recipe;
    const bool is_lower = op->kind == RJ_MEDIAN && request->dialect->median_is_lower;
    recipe->method = (uint8_t)(is_lower ? RJ_METHOD_LOWER : op->method);
    const rj_dtype result = op->out_dtype ? op->out_dtype : default_dtype(recipe);
    RJ_TRY(check_result(recipe, result));
    recipe->output_count = (uint8_t)rj_quantiles_of(op)->count;
    memset(recipe->out_dtypes, result, recipe->output_count);
    recipe->parameter_source = RJ_PARAMETER_IN_RECIPE;
    return request->count == 0 ? rj_check_empty_selection(recipe) : RJ_OK;
}
