/* Checks that the results can hold an initial value, and gives it as a float and as an integer. */
#include "shape/infer/initial.h"

#include "shape/base/dtype.h"
#include "shape/base/error.h"
#include "shape/op/text.h"

#include <math.h>

_Static_assert(__LDBL_MANT_DIG__ >= 64, "a long double holds any rj_number");

static long double value_of(const rj_number *number) {
    if (number->dtype == RJ_F64)
        return number->real;
    return number->dtype == RJ_I64 ? (long double)number->whole
                                   : (long double)(uint64_t)number->whole;
}

static bool holds(rj_dtype whole, long double value) {
    const rj_dtype_row *type = &rj_dtypes[whole];
    const long double end = whole == RJ_BOOL ? 2 : ldexpl(1, 8 * type->bytes - type->is_signed);
    return value == truncl(value) && value < end && value >= (type->is_signed ? -end : 0);
}

rj_status rj_request_take_initial(rj_request *request) {
    const rj_op *op = request->op;
    rj_recipe *recipe = &request->recipe;
    const long double value = value_of(&op->initial);
    recipe->parameter.real = isnan(value) ? NAN : (double)value;
    for (int i = 0; i < recipe->output_count; i++) {
        const rj_stat_row *stat = &rj_stat_rows[recipe->stats[i]];
        const rj_dtype result = recipe->out_dtypes[i];
        if (stat->takes_initial)
            recipe->parameter_source = RJ_PARAMETER_IN_RECIPE;
        if (!stat->takes_initial || rj_dtypes[result].is_float)
            continue;
        if (!holds(result, value))
            return rj_fail(RJ_ERROR_TYPE, "initial is %s, which the %s result of %s cannot hold",
                           rj_attribute_show(RJ_ATTRIBUTE_INITIAL, op).text, rj_dtypes[result].name,
                           stat->name);
        recipe->parameter.whole = value < 0 ? (int64_t)value : (int64_t)(uint64_t)value;
    }
    if (recipe->parameter_source == RJ_NO_PARAMETER)
        return rj_fail(
            RJ_ERROR_ARGUMENT, "initial is %s, but only sum, prod, min and max take it, and not %s",
            rj_attribute_show(RJ_ATTRIBUTE_INITIAL, op).text, rj_stat_name(recipe->stats[0]));
    return RJ_OK;
}
