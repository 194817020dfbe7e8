/* Writes a request's recipe, and refuses result types that cannot hold their results. */
#include "shape/infer/recipe_write.h"

#include "shape/base/dtype.h"
#include "shape/base/error.h"
#include "shape/infer/initial.h"
#include "shape/infer/kind.h"
#include "shape/infer/norm_recipe.h"
#include "shape/infer/select_recipe.h"
#include "shape/op/stat.h"
#include "shape/op/time_type.h"

#include <inttypes.h>
#include <string.h>

/* Sets of rj_result_rule, with a bit for each. A position is an index or a count. */
enum {
    VALUE_RULES = 1 << RJ_RESULT_ELEMENT | 1 << RJ_RESULT_MAGNITUDE | 1 << RJ_RESULT_TOTAL |
                  1 << RJ_RESULT_REAL,
    POSITION_RULES = 1 << RJ_RESULT_INDEX | 1 << RJ_RESULT_COUNT,
    TRUTH_RULES = 1 << RJ_RESULT_TRUTH
};

static rj_dtype default_dtype(const rj_dialect_row *dialect, rj_stat stat, rj_dtype input) {
    const rj_result_rule rule = rj_stat_rows[stat].result;
    const rj_dtype_row *row = &rj_dtypes[input];
    if (rule == RJ_RESULT_TRUTH)
        return input == RJ_U8 && dialect->truth_keeps_u8 ? RJ_U8 : RJ_BOOL;
    if (1U << rule & POSITION_RULES)
        return RJ_I64;
    if (row->is_float || rule == RJ_RESULT_ELEMENT)
        return input;
    if (dialect->integer_exceptions[stat])
        return dialect->integer_exceptions[stat];
    if (rule == RJ_RESULT_REAL)
        return dialect->integer_real ? dialect->integer_real : input;
    if (rule == RJ_RESULT_MAGNITUDE)
        return row->is_signed ? rj_integer_dtype(row->bytes, false) : input;
    if (input == RJ_BOOL || dialect->integer_total == RJ_TOTAL_I64)
        return RJ_I64;
    return dialect->integer_total == RJ_TOTAL_WIDE ? rj_integer_dtype(8, row->is_signed) : input;
}

/* Weights widen a result as they widen a product. A mean of integers is at least as wide as without
 * them, as in NumPy's average. */
static rj_dtype result_dtype(const rj_request *request, rj_stat stat) {
    const rj_dtype input = request->input->dtype;
    const rj_dtype weights = request->recipe.weight_dtype;
    if (request->recipe.is_of_times)
        return RJ_I64;
    if (!weights)
        return default_dtype(request->dialect, stat, input);
    if (rj_stat_rows[stat].result == RJ_RESULT_REAL && rj_dtypes[weights].is_float)
        return rj_promote(default_dtype(request->dialect, stat, input), weights);
    return default_dtype(request->dialect, stat, rj_promote(input, weights));
}

/* The results that out_dtype applies to, among those that are `present`. It passes over results
 * that it is plainly not meant for: with f64, "max,argmax,any" gives f64, i64 and bool. */
static unsigned rules_taking_out_dtype(const rj_op *op, unsigned present) {
    if (op->out_dtype == RJ_DTYPE_UNSET)
        return 0;
    if (present == TRUTH_RULES)
        return TRUTH_RULES;
    if (op->index_dtype || (!rj_is_integer(op->out_dtype) && (present & VALUE_RULES)))
        return VALUE_RULES;
    return VALUE_RULES | POSITION_RULES;
}

/* For an index or a count, in the type that the op asks for. */
static rj_status check_holds_position(const rj_request *request, const rj_stat_row *stat,
                                      rj_dtype dtype) {
    const char *attribute = request->op->index_dtype ? "index_dtype" : "out_dtype";
    const char *name = rj_dtypes[dtype].name;
    const bool is_index = stat->result == RJ_RESULT_INDEX;
    const char *what = is_index ? "index" : "result";
    const int64_t largest = is_index ? request->count - 1 : request->count;
    if (dtype == RJ_BOOL || (is_index && !rj_is_integer(dtype)))
        return rj_fail(RJ_ERROR_TYPE, "%s %s cannot hold the %s of %s: ask for an integer type",
                       attribute, name, what, stat->name);
    if (largest > rj_largest_whole[dtype])
        return rj_fail(RJ_ERROR_TYPE, "%s %s cannot hold the %s of %s, which may reach %" PRId64,
                       attribute, name, what, stat->name, largest);
    if (is_index && rj_leaves_out(&request->recipe) && !rj_dtypes[dtype].is_signed)
        return rj_fail(
            RJ_ERROR_TYPE,
            "%s %s cannot hold the index -1, which %s gives for a slice %s: ask for a signed type",
            attribute, name, stat->name,
            request->recipe.skip_nan ? "of only NaN" : "that is all masked out");
    return RJ_OK;
}

static rj_status check_real_of_integers(const rj_request *request, rj_stat stat) {
    const rj_dialect_row *dialect = request->dialect;
    const rj_dtype input = request->input->dtype;
    const rj_dtype asked = request->op->out_dtype;
    if (rj_dtypes[input].is_float || rj_dtypes[asked].is_float || request->recipe.is_of_times ||
        rj_dtypes[request->recipe.weight_dtype].is_float ||
        (!asked && dialect->integer_exceptions[stat]))
        return RJ_OK;
    if (dialect->real_must_be_asked || (input == RJ_BOOL && !asked && !dialect->integer_real))
        return rj_fail(RJ_ERROR_TYPE, "%s of %s needs a float out_dtype, but that is %s",
                       rj_stat_name(stat), rj_dtypes[input].name,
                       asked ? rj_dtypes[asked].name : "unset");
    return RJ_OK;
}

static rj_status choose_dtypes(rj_request *request, unsigned present) {
    const rj_op *op = request->op;
    const unsigned taking = rules_taking_out_dtype(op, present);
    for (int i = 0; i < op->stats.count; i++) {
        const rj_stat_row *stat = &rj_stat_rows[op->stats.at[i]];
        const unsigned rule = 1U << stat->result;
        const rj_dtype asked = rule & taking           ? op->out_dtype
                               : rule & POSITION_RULES ? op->index_dtype
                                                       : RJ_DTYPE_UNSET;
        if (asked && (rule & POSITION_RULES))
            RJ_TRY(check_holds_position(request, stat, asked));
        if (stat->result == RJ_RESULT_REAL)
            RJ_TRY(check_real_of_integers(request, op->stats.at[i]));
        request->recipe.out_dtypes[i] =
            (uint8_t)(asked ? asked : result_dtype(request, op->stats.at[i]));
    }
    return RJ_OK;
}

static rj_status check_quantized_side(const char *name, const rj_quantization *side,
                                      rj_dtype dtype) {
    if (dtype != RJ_I8 && dtype != RJ_U8)
        return rj_fail(RJ_ERROR_TYPE, "%s is for i8 or u8, but the type on that side is %s", name,
                       rj_dtypes[dtype].name);
    const int lowest = dtype == RJ_I8 ? INT8_MIN : 0;
    if (side->zero_point < lowest || side->zero_point > rj_largest_whole[dtype])
        return rj_fail(RJ_ERROR_ARGUMENT, "%s has a zero point of %d, which is outside %s", name,
                       side->zero_point, rj_dtypes[dtype].name);
    return RJ_OK;
}

static rj_status quantize(rj_request *request) {
    const rj_op *op = request->op;
    const rj_dtype result = op->out_dtype ? op->out_dtype : request->input->dtype;
    for (int i = 0; i < op->stats.count; i++)
        if (op->stats.at[i] != RJ_MEAN)
            return rj_fail(RJ_ERROR_ARGUMENT, "quantization is for mean alone, but stats has %s",
                           rj_stat_name(op->stats.at[i]));
    if (request->recipe.weight_dtype)
        return rj_fail(RJ_ERROR_ARGUMENT, "a quantised mean takes no weights");
    RJ_TRY(check_quantized_side("in_quantization", &op->in_quantization, request->input->dtype));
    RJ_TRY(check_quantized_side("out_quantization", &op->out_quantization, result));
    rj_recipe *recipe = &request->recipe;
    recipe->quantized = true;
    recipe->in_scale = op->in_quantization.scale;
    recipe->in_zero_point = op->in_quantization.zero_point;
    recipe->out_scale = op->out_quantization.scale;
    recipe->out_zero_point = op->out_quantization.zero_point;
    recipe->out_dtypes[0] = (uint8_t)result;
    return RJ_OK;
}

static void take_correction(rj_request *request) {
    const rj_real *given = &request->op->correction;
    const double correction = given->set ? given->value : request->dialect->correction;
    request->recipe.correction = correction == 0 ? 0 : correction; /* -0.0 would change the key */
    /* Set only where the correction can reach the count, so that in all other cases this dialect
     * shares its kernels with the others. */
    request->recipe.zero_without_freedom =
        request->dialect->zero_without_freedom &&
        (rj_leaves_out(&request->recipe) || request->recipe.weight_dtype ||
         correction >= (double)request->count);
}

/* As in MindSpore Lite: only with reduce_to_end, and only for floats. */
static rj_status take_coeff(rj_request *request) {
    const rj_op *op = request->op;
    rj_recipe *recipe = &request->recipe;
    if (!op->reduce_to_end || op->coeff == 0 || op->coeff == 1)
        return RJ_OK;
    for (int i = 0; i < recipe->output_count; i++)
        if (!rj_dtypes[recipe->out_dtypes[i]].is_float)
            return rj_fail(RJ_ERROR_TYPE,
                           "coeff is %g, which needs a float result, but %s gives %s", op->coeff,
                           rj_stat_name(op->stats.at[i]), rj_dtypes[recipe->out_dtypes[i]].name);
    recipe->coeff = op->coeff;
    return RJ_OK;
}

bool rj_has_empty_value(const rj_request *request, const rj_stat_row *stat) {
    return !stat->needs_element || (stat->takes_initial && request->op->initial.dtype) ||
           (request->dialect->has_empty_extremes && stat->result != RJ_RESULT_INDEX);
}

static rj_status check_times(const rj_request *request) {
    const rj_op *op = request->op;
    const rj_recipe *recipe = &request->recipe;
    if (recipe->dtype != RJ_I64)
        return rj_fail(RJ_ERROR_TYPE, "time_type is %s, which needs i64 data, but they are %s",
                       op->time_type, rj_dtype_name(recipe->dtype));
    if (recipe->weight_dtype)
        return rj_fail(RJ_ERROR_TYPE, "%s takes no weights", op->time_type);
    for (int i = 0; i < op->stats.count; i++) {
        const rj_stat_row *stat = &rj_stat_rows[op->stats.at[i]];
        if (!stat->takes_times || (op->stats.at[i] == RJ_SUM && rj_is_date(op->time_type)))
            return rj_fail(RJ_ERROR_TYPE, "%s has no %s", op->time_type, stat->name);
        if (1U << stat->result & VALUE_RULES && op->out_dtype && op->out_dtype != RJ_I64)
            return rj_fail(RJ_ERROR_TYPE, "out_dtype is %s, but the %s of %s is a time, in i64",
                           rj_dtype_name(op->out_dtype), stat->name, op->time_type);
    }
    return RJ_OK;
}

static rj_status take_operands(rj_request *request) {
    const rj_op *op = request->op;
    const rj_tensor *weights = request->sides[RJ_OPERAND_WEIGHTS];
    const rj_tensor *bias = request->sides[RJ_OPERAND_BIAS];
    rj_recipe *recipe = &request->recipe;
    recipe->bias_dtype = bias ? (uint8_t)bias->dtype : RJ_DTYPE_UNSET;
    recipe->is_masked = request->sides[RJ_OPERAND_MASK] || request->sides[RJ_OPERAND_INVERSE_MASK];
    recipe->weight_dtype = weights ? (uint8_t)weights->dtype : RJ_DTYPE_UNSET;
    recipe->is_of_times = op->time_type[0] != '\0';
    recipe->skip_nan = op->skip_nan && (rj_dtypes[recipe->dtype].is_float || recipe->is_of_times);
    for (int i = 0; weights && i < op->stats.count; i++)
        if (!rj_stat_rows[op->stats.at[i]].takes_weights)
            return rj_fail(RJ_ERROR_ARGUMENT,
                           "%s takes no weights: they are for sum, mean, var, std, l1, l2, "
                           "sum_square and weight_sum",
                           rj_stat_name(op->stats.at[i]));
    return recipe->is_of_times ? check_times(request) : RJ_OK;
}

static rj_status write_reduction(rj_request *request) {
    const rj_op *op = request->op;
    rj_recipe *recipe = &request->recipe;
    RJ_TRY(take_operands(request));
    unsigned rules = 0;
    for (int i = 0; i < op->stats.count; i++) {
        const rj_stat_row *stat = &rj_stat_rows[op->stats.at[i]];
        if (request->count == 0 && !rj_has_empty_value(request, stat))
            return rj_fail(RJ_ERROR_ARGUMENT,
                           "%s of an empty slice has no value: a reduced axis has extent 0",
                           stat->name);
        if (stat->uses_correction)
            take_correction(request);
        recipe->stats[i] = (uint8_t)op->stats.at[i];
        rules |= 1U << stat->result;
    }
    recipe->output_count = (uint8_t)op->stats.count;
    recipe->last_index = op->last_index && (rules & 1U << RJ_RESULT_INDEX);
    RJ_TRY(op->in_quantization.set ? quantize(request) : choose_dtypes(request, rules));
    if (op->initial.dtype)
        RJ_TRY(rj_request_take_initial(request));
    return take_coeff(request);
}

/* An axis of unknown extent counts as summed. */
static bool keeps_every_axis(const rj_request *request) {
    bool keeps = request->rank > 0 && !request->dropped;
    for (int a = 0; keeps && a < request->rank; a++)
        keeps = request->axes[a].repeats == 1;
    return keeps;
}

static rj_dtype gradient_dtype(const rj_request *request) {
    const rj_dtype input = request->input->dtype;
    if (request->op->kind == RJ_BROADCAST_GRADIENT && request->dialect->sum_to_shape_widens)
        return keeps_every_axis(request) ? input : default_dtype(request->dialect, RJ_SUM, input);
    return input == RJ_BOOL ? RJ_I64 : input;
}

static rj_status write_gradient(rj_request *request) {
    const rj_dtype requested = request->op->out_dtype;
    request->recipe.stats[0] = RJ_SUM;
    request->recipe.out_dtypes[0] = (uint8_t)(requested ? requested : gradient_dtype(request));
    return RJ_OK;
}

static rj_status write_copy(rj_request *request) {
    const rj_op *op = request->op;
    const rj_dtype input = request->input->dtype;
    if (op->out_dtype && op->out_dtype != input)
        return rj_fail(RJ_ERROR_TYPE, "out_dtype is %s, but %s keeps the input's type, %s",
                       rj_dtypes[op->out_dtype].name, rj_kind_rows[op->kind].name,
                       rj_dtypes[input].name);
    request->recipe.dtype = (uint8_t)rj_integer_dtype(rj_dtypes[input].bytes, false);
    request->recipe.out_dtypes[0] = request->recipe.dtype;
    return RJ_OK;
}

rj_status rj_request_write_recipe(rj_request *request) {
    const rj_kind kind = request->op->kind;
    /* In two halves, which a compiler zeroes with a few stores and not a slow string instruction.
     */
    memset(&request->recipe, 0, offsetof(rj_recipe, parameter));
    memset(&request->recipe.parameter, 0, sizeof(rj_recipe) - offsetof(rj_recipe, parameter));
    request->recipe.work = (uint8_t)rj_kind_rows[kind].work;
    request->recipe.dtype = (uint8_t)request->input->dtype;
    request->recipe.output_count = 1;
    memcpy(request->recipe.storage, request->storage, sizeof request->storage);
    if (request->recipe.work == RJ_WORK_COPY)
        return write_copy(request);
    if (request->recipe.work == RJ_WORK_NORMALIZE) {
        RJ_TRY(take_operands(request));
        return rj_request_write_norm(request);
    }
    if (rj_selects(&request->recipe)) {
        RJ_TRY(take_operands(request));
        return rj_request_write_selection(request);
    }
    return kind == RJ_REDUCE ? write_reduction(request) : write_gradient(request);
}
