/* Chooses a normalisation's result types, and its eps or its scale. */
#include "shape/infer/norm_recipe.h"

#include "shape/base/error.h"

#include <float.h>
#include <math.h>

/* An f32 holds every integer of up to 16 bits. */
static rj_dtype default_dtype(rj_dtype input) {
    if (rj_dtypes[input].is_float)
        return input;
    return rj_dtypes[input].bytes <= 2 ? RJ_F32 : RJ_F64;
}

static double parameter_of(const rj_request *request) {
    const rj_op *op = request->op;
    const rj_real *given = rj_is_softmax(request->recipe.norm) ? &op->scale : &op->eps;
    if (given->set)
        return given->value == 0 ? 0 : given->value; /* -0.0 would change the key */
    if (op->kind == RJ_RMS_NORM && request->dialect->rms_eps_is_of_type)
        return request->input->dtype == RJ_F64 ? DBL_EPSILON : FLT_EPSILON;
    return rj_norm_rows[request->recipe.norm].parameter;
}

rj_status rj_request_write_norm(rj_request *request) {
    const rj_op *op = request->op;
    rj_recipe *recipe = &request->recipe;
    const rj_dtype result = op->out_dtype ? op->out_dtype : default_dtype(recipe->dtype);
    recipe->norm = (uint8_t)rj_norm_of(op);
    if (!rj_dtypes[result].is_float)
        return rj_fail(RJ_ERROR_TYPE, "out_dtype is %s, but %s gives floats", rj_dtype_name(result),
                       rj_norm_rows[recipe->norm].name);

    const bool is_wide = result == RJ_F64 || recipe->dtype == RJ_F64;
    recipe->output_count = (uint8_t)(1 + (op->with_stats ? rj_norm_stat_count(recipe->norm) : 0));
    for (int i = 0; i < recipe->output_count; i++) {
        recipe->stats[i] = (uint8_t)rj_norm_rows[recipe->norm].stat;
        recipe->out_dtypes[i] = (uint8_t)(i == 0 ? result : is_wide ? RJ_F64 : RJ_F32);
    }
    const double parameter = parameter_of(request);
    recipe->parameter_source = RJ_PARAMETER_IN_RECIPE;
    recipe->parameter.real = fabs(parameter);
    recipe->negates = parameter < 0;
    return RJ_OK;
}
