/* Makes a request from an op's word and flags. */
#include "common/request.h"

#include "common/layout.h"
#include "common/text.h"

#include <string.h>

enum { MAX_THREADS = 256 };

void add_op_flags(command_line *line, request_flags *typed) {
    const flag flags[] = {
        {"dialect", FLAG_TEXT, &typed->dialect, "NAME",
         .help = "whose defaults and edge cases (default: numpy)"},
        {"axes", FLAG_LIST, &typed->axes, "LIST",
         "the axes to reduce (default: all; to normalise, the last)", .alias = "axis"},
        {"keepdims", FLAG_SWITCH, &typed->keepdims, .help = "keep reduced axes, with extent 1"},
        {"correction", FLAG_REAL, &typed->correction, "X",
         "var and std divide by count - X (default: 0)", .alias = "ddof"},
        {"skip-nan", FLAG_SWITCH, &typed->skip_nan, .help = "leave NaN out"},
        {"initial", FLAG_NUMBER, &typed->initial, "X",
         .help = "one more element of each slice, for sum, prod, min and max"},
        {"last-index", FLAG_SWITCH, &typed->last_index,
         .help = "in argmin and argmax the last index wins a tie"},
        {"multiples", FLAG_LIST, &typed->multiples, "LIST",
         .help = "tile's repeats along each axis"},
        {"eps", FLAG_REAL, &typed->eps, "X",
         .help = "of layer_norm (default: 1e-5), rms_norm (1e-6) or normalize (1e-12)"},
        {"scale", FLAG_REAL, &typed->scale, "X",
         .help = "softmax and log_softmax multiply the input by X (default: 1)"},
        {"p", FLAG_REAL, &typed->p, "P", .help = "normalize's norm: 1, or 2 (the default)"},
        {"with-stats", FLAG_SWITCH, &typed->with_stats,
         .help = "layer_norm, rms_norm and normalize give their statistics too"},
        {"q", FLAG_QUANTILES, &typed->q, "LIST",
         .help = "quantile's shares, each from 0 to 1, such as 0.1,0.5"},
        {"method", FLAG_TEXT, &typed->method, "NAME",
         .help = "how quantile goes between elements, as in NumPy (default: linear)"},
        {"out-dtype", FLAG_DTYPE, &typed->out_dtype, "TYPE", .help = "the results' type"},
        {"index-dtype", FLAG_DTYPE, &typed->index_dtype, "TYPE",
         .help = "the type of indices and counts, apart from --out-dtype"},
    };
    add_flags(line, flags, COUNT_OF(flags));
}

void add_result_flags(command_line *line, request_flags *typed) {
    const flag flags[] = {
        {"out-strides", FLAG_LIST, &typed->out_strides, "LIST",
         .help = "the strides of a normalisation's result (default: C order)"},
        {"in-place", FLAG_SWITCH, &typed->in_place, .help = "or that result replaces the input"},
    };
    add_flags(line, flags, COUNT_OF(flags));
}

void add_cpu_flag(command_line *line, const char **cpu) {
    add_flags(
        line,
        &(flag){"cpu", FLAG_TEXT, cpu, "NAME", .help = "compile for this CPU (default: native)"},
        1);
}

void add_candidate_flag(command_line *line, int64_t *candidate) {
    add_flags(line,
              &(flag){"candidate", FLAG_INTEGER, candidate, "N",
                      "the schedule that ranks N places behind the search's choice",
                      .most = UINT16_MAX},
              1);
}

void add_threads_flag(command_line *line, int64_t *threads, const char *help) {
    add_flags(line,
              &(flag){"threads", FLAG_INTEGER, threads, "N", help, .least = 1, .most = MAX_THREADS},
              1);
}

static bool looks_like_op_text(const char *word) {
    return strpbrk(word, "(,") || (strchr(word, ':') && !strstr(word, "::"));
}

/* With a dialect, the word is tried as that framework's name, and then as op text. If it is
 * neither, the message is about the one that it looks like. */
static bool find_op(const char *word, const char *dialect_name, rj_op *op, problem *why) {
    if (!dialect_name)
        return succeeded(rj_op_parse(word, op), why);
    rj_dialect dialect;
    TRY(succeeded(rj_dialect_parse(dialect_name, &dialect), why) || fail_in(why, "--dialect"));
    if (succeeded(rj_op_lookup(dialect, word, op), why))
        return true;
    const rj_status status = rj_op_parse(word, op);
    op->dialect = dialect;
    return looks_like_op_text(word) ? succeeded(status, why) : status == RJ_OK;
}

static bool make_op(const char *word, const request_flags *typed, rj_op *op, problem *why) {
    *op = RJ_OP(.kind = RJ_REDUCE);
    TRY(find_op(word, typed->dialect, op, why));
    if (typed->axes.set)
        op->axes = typed->axes;
    if (typed->keepdims)
        op->keepdims = RJ_YES;
    if (typed->correction.set)
        op->correction = typed->correction;
    if (typed->out_dtype)
        op->out_dtype = typed->out_dtype;
    if (typed->index_dtype)
        op->index_dtype = typed->index_dtype;
    if (typed->multiples.set)
        op->multiples = typed->multiples;
    if (typed->initial.dtype)
        op->initial = typed->initial;
    if (typed->eps.set)
        op->eps = typed->eps;
    if (typed->scale.set)
        op->scale = typed->scale;
    if (typed->p.set)
        op->p = typed->p;
    if (typed->q.count)
        op->q = typed->q;
    TRY(!typed->method || succeeded(rj_method_parse(typed->method, &op->method), why) ||
        fail_in(why, "--method"));
    op->with_stats |= typed->with_stats;
    op->skip_nan |= typed->skip_nan;
    op->last_index |= typed->last_index;
    return true;
}

bool request_infer(request *made, problem *why) {
    /* Inference takes no unknown stride, and 0 suits any shape. */
    request known = *made;
    for (int i = 0; made->is_flexible && i < made->input_count; i++)
        for (int axis = 0; axis < known.inputs[i].strides.count; axis++)
            if (known.inputs[i].strides.at[axis] == RJ_UNKNOWN)
                known.inputs[i].strides.at[axis] = 0;
    made->result = RJ_INFERENCE();
    return succeeded(rj_infer(&made->op, known.inputs, made->input_count, &made->result), why);
}

/* A copy moves times as it moves integers, so its op says nothing of them. */
static bool set_time_type(request *made, const char *time_type, problem *why) {
    char *stated = made->op.time_type;
    if (*stated && strcmp(stated, time_type) != 0)
        return fail(why, "the op's time_type is %s, but the data are %s", stated, time_type);
    if (!request_copies(made))
        snprintf(stated, sizeof made->op.time_type, "%s", time_type);
    return true;
}

bool request_set_in_place(request *made, problem *why) {
    const rj_tensor *data = &made->input;
    if (!request_normalises(made))
        return fail(why, "--in-place is for normalisations");
    if (made->result.dtypes[0] != data->dtype || data->byte_swapped)
        return fail(why, "--in-place needs a result of the data's type, but it is %s, not %s%s",
                    rj_dtype_name(made->result.dtypes[0]),
                    data->byte_swapped ? "byte-swapped " : "", rj_dtype_name(data->dtype));
    if (made->is_flexible && data->strides.set)
        return fail(why, "--in-place with a ? takes no strides, since the result is in C order");
    made->in_place = true;
    made->out_strides = is_in_c_order(data) ? (rj_list){0} : data->strides;
    return true;
}

/* A sum of the result is refused if its strides are too few or overflow. A compile checks the rest.
 */
static bool set_out_strides(request *made, const rj_list *strides, problem *why) {
    if (!request_normalises(made))
        return fail(why, "--out-strides is for normalisations");
    if (made->is_flexible)
        return fail(why, "--out-strides takes no request with a ?, whose result is in C order");
    made->out_strides = *strides;
    const rj_tensor result = request_output(made, 0);
    return succeeded(rj_infer(&RJ_OP(.stats = RJ_STATS(RJ_SUM)), &result, 1, &RJ_INFERENCE()),
                     why) ||
           fail_in(why, "--out-strides");
}

static bool place_result(request *made, const request_flags *typed, problem *why) {
    if (!typed->out_strides.set)
        return !typed->in_place || request_set_in_place(made, why);
    return typed->in_place ? fail(why, "give --out-strides or --in-place, not both")
                           : set_out_strides(made, &typed->out_strides, why);
}

bool request_make_open(const char *word, const request_flags *typed, request *made, problem *why) {
    *made = (request){.offset = typed->inputs.offset};
    TRY(make_op(word, typed, &made->op, why));
    TRY(!typed->time_type || set_time_type(made, typed->time_type, why));
    TRY(make_inputs(&typed->inputs, made->inputs, &made->input_count, why));
    made->is_flexible = leaves_unknowns(&typed->inputs) || has_unknown(&made->op.shape);
    return request_infer(made, why) && place_result(made, typed, why);
}

bool request_make(const char *word, const request_flags *typed, request *made, problem *why) {
    TRY(request_make_open(word, typed, made, why));
    return !made->is_flexible ||
           fail(why, "the op's shape holds a ?, but here every extent must be a number");
}

int request_operand(const request *asked, rj_tensor_role role) {
    for (int i = 1; i < asked->input_count; i++)
        if (asked->inputs[i].role == role)
            return i;
    return 0;
}

bool request_copies(const request *asked) {
    return asked->op.kind == RJ_TILE || asked->op.kind == RJ_BROADCAST;
}

bool request_normalises(const request *asked) {
    return asked->op.kind >= RJ_LAYER_NORM && asked->op.kind <= RJ_LOG_SOFTMAX;
}

bool request_selects(const request *asked) {
    return asked->op.kind == RJ_MEDIAN || asked->op.kind == RJ_QUANTILE;
}

bool request_is_softmax(const request *asked) {
    return asked->op.kind == RJ_SOFTMAX || asked->op.kind == RJ_LOG_SOFTMAX;
}

bool request_has(const request *asked, rj_stat stat) {
    for (int i = 0; i < asked->op.stats.count; i++)
        if (asked->op.stats.at[i] == stat)
            return true;
    return false;
}

bool request_reduces(const request *asked, int axis) {
    const rj_list *reduced = &asked->result.reduced_axes;
    for (int i = 0; i < reduced->count; i++)
        if (reduced->at[i] == axis)
            return true;
    return false;
}

rj_tensor request_output(const request *asked, int output) {
    const rj_inference *result = &asked->result;
    if (output > 0 && request_normalises(asked))
        return RJ_TENSOR(.dtype = result->dtypes[output], .shape = result->stats_shape);
    return RJ_TENSOR(.dtype = result->dtypes[output], .shape = result->shape,
                     .strides = asked->out_strides);
}

output_name request_output_name(const request *asked, int output) {
    static const char *const names[][3] = {
        [RJ_TILE] = {"tile"},
        [RJ_BROADCAST] = {"broadcast"},
        [RJ_TILE_GRADIENT] = {"tile_gradient"},
        [RJ_BROADCAST_GRADIENT] = {"broadcast_gradient"},
        [RJ_LAYER_NORM] = {"layer_norm", "mean", "inverse_std"},
        [RJ_RMS_NORM] = {"rms_norm", "inverse_rms"},
        [RJ_NORMALIZE] = {"normalize", "length"},
        [RJ_SOFTMAX] = {"softmax"},
        [RJ_LOG_SOFTMAX] = {"log_softmax"},
        [RJ_MEDIAN] = {"median"},
    };
    const rj_op *op = &asked->op;
    output_name name;
    if (op->kind == RJ_QUANTILE)
        snprintf(name.text, sizeof name.text, "quantile_%s", show_real(op->q.at[output]).text);
    else
        snprintf(name.text, sizeof name.text, "%s",
                 op->kind == RJ_REDUCE ? rj_stat_name(op->stats.at[output])
                                       : names[op->kind][output]);
    return name;
}
