/* The table of functions such as sum and var: the parameters, op and docstring of each. */
#include "functions.h"

#include "attributes.h"
#include "errors.h"
#include "initial.h"
#include "kernel.h"
#include "lazy.h"
#include "masked.h"
#include "normalization.h"
#include "out.h"
#include "tile.h"
#include "times.h"
#include "vector_norm.h"

typedef PyObject *action(rj_op *op, operands *inputs, const arguments *bound);

/* Functions that differ only in their op. */
typedef struct {
    signature takes; /* the array comes first */
    axes_rule axes;
    action *act;
} family;

static bool read_initial(const arguments *bound, const operands *inputs, rj_op *op) {
    PyObject *initial = argument(bound, ARG_INITIAL);
    return !initial || initial_read(initial, inputs->tensors, inputs->count, op);
}

static PyObject *act_plainly(rj_op *op, operands *inputs, const arguments *bound) {
    const delivery how = {.out = argument(bound, ARG_OUT)};
    return read_initial(bound, inputs, op) ? run_op(op, inputs, how) : NULL;
}

/* A float `out` acts as `dtype`, so that the result is rounded once, straight to its type. */
static PyObject *act_in_out_dtype(rj_op *op, operands *inputs, const arguments *bound) {
    PyObject *out = argument(bound, ARG_OUT);
    if (out && !op->out_dtype)
        op->out_dtype = out_float_dtype(out);
    return act_plainly(op, inputs, bound);
}

/* Whether `where` may leave a slice with nothing, while the result has no mask to say so. */
static bool may_choose_nothing(const operands *inputs) {
    return operands_find(inputs, RJ_MASK) && !inputs->masked;
}

static PyObject *act_for_extreme(rj_op *op, operands *inputs, const arguments *bound) {
    if (!may_choose_nothing(inputs) || argument(bound, ARG_INITIAL))
        return act_plainly(op, inputs, bound);
    if (op->stats.count > 1)
        return PyErr_Format(PyExc_ValueError,
                            "min_max has no identity, so to use a where mask one has to specify "
                            "'initial', which both results take; reduce(a, 'min_max', where=...) "
                            "needs none");
    return PyErr_Format(PyExc_ValueError,
                        "reduction operation '%s' does not have an identity, so to use a where "
                        "mask one has to specify 'initial'",
                        op->stats.at[0] == RJ_MIN ? "minimum" : "maximum");
}

static PyObject *act_for_index(rj_op *op, operands *inputs, const arguments *bound) {
    delivery how = {.out = argument(bound, ARG_OUT)};
    if (may_choose_nothing(inputs))
        how.no_index = op->skip_nan ? "All-NaN slice encountered, or where chooses nothing in it"
                                    : "where chooses nothing in some slice, so that has no index";
    else if (op->skip_nan && !inputs->masked)
        how.no_index = "All-NaN slice encountered";
    return run_op(op, inputs, how);
}

static PyObject *act_for_tuple(rj_op *op, operands *inputs, const arguments *bound) {
    const delivery how = {.out = argument(bound, ARG_OUT), .as_tuple = true};
    return read_initial(bound, inputs, op) ? run_op(op, inputs, how) : NULL;
}

static PyObject *act_for_tile(rj_op *op, operands *inputs, const arguments *bound) {
    return tile_run(op, inputs, (delivery){.out = argument(bound, ARG_OUT)});
}

static PyObject *act_later(rj_op *op, operands *inputs, const arguments *bound) {
    return masked_check_kind(op, inputs) && read_initial(bound, inputs, op) ? kernel_new(op, inputs)
                                                                            : NULL;
}

/* Each family, then the signature that `help` and `inspect` show for it. */
/* clang-format off */
static const family TOTAL = {
    {1, 7, {ARG_A, ARG_AXIS, ARG_DTYPE, ARG_OUT, ARG_KEEPDIMS, ARG_INITIAL, ARG_WHERE}},
    AXES_TUPLE, act_in_out_dtype};
#define TOTAL_TEXT "a, axis=None, dtype=None, out=None, keepdims=False, initial=None, where=True"

static const family MEAN = {
    {1, 5, {ARG_A, ARG_AXIS, ARG_DTYPE, ARG_OUT, ARG_KEEPDIMS, ARG_WHERE}},
    AXES_TUPLE, act_in_out_dtype};
#define MEAN_TEXT "a, axis=None, dtype=None, out=None, keepdims=False, *, where=True"

static const family VARIANCE = {
    {1, 6, {ARG_A, ARG_AXIS, ARG_DTYPE, ARG_OUT, ARG_DDOF, ARG_KEEPDIMS, ARG_CORRECTION, ARG_WHERE,
            ARG_MEAN}},
    AXES_TUPLE, act_in_out_dtype};
#define VARIANCE_TEXT \
    "a, axis=None, dtype=None, out=None, ddof=0, keepdims=False, *, correction=None, where=True"

static const family EXTREME = {
    {1, 6, {ARG_A, ARG_AXIS, ARG_OUT, ARG_KEEPDIMS, ARG_INITIAL, ARG_WHERE}},
    AXES_TUPLE, act_for_extreme};
#define EXTREME_TEXT "a, axis=None, out=None, keepdims=False, initial=None, where=True"

static const family TRUTH = {
    {1, 4, {ARG_A, ARG_AXIS, ARG_OUT, ARG_KEEPDIMS, ARG_WHERE}}, AXES_TUPLE, act_plainly};
#define TRUTH_TEXT "a, axis=None, out=None, keepdims=False, *, where=True"

static const family INDEX = {
    {1, 3, {ARG_A, ARG_AXIS, ARG_OUT, ARG_KEEPDIMS, ARG_WHERE}}, AXES_SINGLE, act_for_index};
#define INDEX_TEXT "a, axis=None, out=None, *, keepdims=False, where=True"

static const family COUNT = {
    {1, 2, {ARG_A, ARG_AXIS, ARG_KEEPDIMS, ARG_WHERE}}, AXES_TUPLE, act_plainly};
#define COUNT_TEXT "a, axis=None, *, keepdims=False, where=True"

static const family SOFT = {
    {1, 2, {ARG_A, ARG_AXIS, ARG_DTYPE, ARG_OUT, ARG_KEEPDIMS, ARG_WHERE}},
    AXES_TUPLE, act_in_out_dtype};
#define SOFT_TEXT "a, axis=None, *, dtype=None, out=None, keepdims=False, where=True"

static const family VECTOR_NORM = {
    {1, 1, {ARG_X, ARG_AXIS, ARG_KEEPDIMS, ARG_ORD, ARG_WHERE}}, AXES_TUPLE, vector_norm_run};
#define VECTOR_NORM_TEXT "x, *, axis=None, keepdims=False, ord=2, where=True"

static const family TILE = {
    {2, 2, {ARG_CAPITAL_A, ARG_REPS, ARG_OUT, ARG_DIALECT}}, AXES_ITERABLE, act_for_tile};
#define TILE_TEXT "A, reps, *, out=None, dialect=None"

#define RESCALING ARG_DTYPE, ARG_OUT, ARG_WHERE
#define RESCALING_TEXT "dtype=None, out=None, where=True"
#define NORMING RESCALING, ARG_SKIP_NAN, ARG_RETURN_STATS
#define NORMING_TEXT RESCALING_TEXT ", skip_nan=False, return_stats=False"

static const family LAYER_NORM = {
    {1, 5, {ARG_X, ARG_AXIS, ARG_WEIGHT, ARG_BIAS, ARG_EPS, NORMING}},
    AXES_TUPLE, normalization_run};
#define LAYER_NORM_TEXT "x, axis=-1, weight=None, bias=None, eps=1e-5, *, " NORMING_TEXT

static const family RMS_NORM = {
    {1, 4, {ARG_X, ARG_AXIS, ARG_WEIGHT, ARG_EPS, NORMING}}, AXES_TUPLE, normalization_run};
#define RMS_NORM_TEXT "x, axis=-1, weight=None, eps=1e-6, *, " NORMING_TEXT

static const family NORMALIZE = {
    {1, 3, {ARG_X, ARG_AXIS, ARG_EPS, ARG_P, NORMING}}, AXES_TUPLE, normalization_run};
#define NORMALIZE_TEXT "x, axis=-1, eps=1e-12, *, p=2, " NORMING_TEXT

static const family SOFTMAX = {
    {1, 2, {ARG_X, ARG_AXIS, ARG_SCALE, RESCALING}}, AXES_TUPLE, normalization_run};
#define SOFTMAX_TEXT "x, axis=-1, *, scale=1.0, " RESCALING_TEXT

static const family SELECT = {
    {3, 4, {ARG_A, ARG_Q, ARG_METHOD, ARG_AXIS, ARG_DTYPE, ARG_OUT, ARG_KEEPDIMS, ARG_SKIP_NAN,
            ARG_WHERE}},
    AXES_ITERABLE, act_for_tuple};
#define SELECT_TEXT \
    "a, q, method, axis=None, *, dtype=None, out=None, keepdims=False, skip_nan=False, where=True"

#define REQUEST ARG_X, REQUEST_PARAMETERS, ARG_INITIAL, ARG_WHERE, ARG_WEIGHTS
#define REQUEST_TEXT "x, stats, axis=None, *, keepdims=None, correction=None, ddof=None, " \
    "dtype=None, skip_nan=False, dialect=None, noop_with_empty_axes=False, " \
    "select_last_index=False, index_dtype=None, initial=None, where=True, weights=None"

static const family REDUCE = {{2, 3, {REQUEST, ARG_OUT}}, AXES_ITERABLE, act_for_tuple};
#define REDUCE_TEXT REQUEST_TEXT ", out=None"

static const family COMPILE = {{2, 3, {REQUEST, ARG_REPS}}, AXES_ITERABLE, act_later};
#define COMPILE_TEXT REQUEST_TEXT ", reps=..."

#define OVER " over `axis`, or over all axes if that is None."
#define NO_NAN "\n\nNaN is left out."
#define DIVISOR "\n\nThe divisor is the count minus `ddof`. `correction` is another name for `ddof`."
#define FIRST " along `axis`, or in the flattened array. The first wins a tie."
#define ALL_NAN NO_NAN " A slice that holds only NaN raises ValueError."
#define WHERE \
    "\n\nOnly elements at which `where` is true are used. It is bool, and broadcasts to the input."
#define INITIAL WHERE "\n`initial` is one more element of each slice."
#define NEEDS_INITIAL WHERE "\n`initial` is one more element of each slice. `where` requires it."
#define NEEDS_ONE \
    WHERE "\nThe index counts all elements, chosen or not. If `where` chooses nothing in a slice,\n" \
    "ValueError is raised."
#define SLICES(left_out) \
    "\n\nEach slice spans `axis`: an axis, a tuple of axes, or None for all. The result has the\n" \
    "shape of `x`, and a float type. `out` may be `x`, to work in place.\n\n" \
    "Only elements at which `where` is true are used, and the others become " left_out ".\n" \
    "It is bool, and broadcasts to `x`."
#define NORM_SLICES(stats) \
    SLICES("0") " With `skip_nan`, a NaN is not used either, and stays NaN.\n\n" \
    "`return_stats=True` gives (result, " stats "), with extent 1 along `axis`."

/* The name, the word for rj_op_parse, the family and the docstring. */
#define EACH_FUNCTION(X) \
    X(sum, "sum", TOTAL, "The sum" OVER INITIAL) \
    X(prod, "prod", TOTAL, "The product" OVER INITIAL) \
    X(mean, "mean", MEAN, "The mean" OVER WHERE) \
    X(var, "var", VARIANCE, "The variance" OVER DIVISOR WHERE) \
    X(std, "std", VARIANCE, "The standard deviation" OVER DIVISOR WHERE) \
    X(min, "min", EXTREME, "The least value" OVER NEEDS_INITIAL) \
    X(max, "max", EXTREME, "The greatest value" OVER NEEDS_INITIAL) \
    X(argmin, "argmin", INDEX, "The index of the least value" FIRST NEEDS_ONE) \
    X(argmax, "argmax", INDEX, "The index of the greatest value" FIRST NEEDS_ONE) \
    X(any, "any", TRUTH, "Whether some value is true" OVER WHERE) \
    X(all, "all", TRUTH, "Whether every value is true" OVER WHERE) \
    X(count_nonzero, "count_nonzero", COUNT, "The number of values that are not 0" OVER WHERE) \
    X(nansum, "nansum", TOTAL, "The sum" OVER NO_NAN INITIAL) \
    X(nanprod, "nanprod", TOTAL, "The product" OVER NO_NAN INITIAL) \
    X(nanmean, "nanmean", MEAN, "The mean" OVER NO_NAN WHERE) \
    X(nanvar, "nanvar", VARIANCE, "The variance" OVER NO_NAN DIVISOR WHERE) \
    X(nanstd, "nanstd", VARIANCE, "The standard deviation" OVER NO_NAN DIVISOR WHERE) \
    X(nanmin, "nanmin", EXTREME, "The least value" OVER NO_NAN NEEDS_INITIAL) \
    X(nanmax, "nanmax", EXTREME, "The greatest value" OVER NO_NAN NEEDS_INITIAL) \
    X(nanargmin, "nanargmin", INDEX, "The index of the least value" FIRST ALL_NAN NEEDS_ONE) \
    X(nanargmax, "nanargmax", INDEX, "The index of the greatest value" FIRST ALL_NAN NEEDS_ONE) \
    X(logsumexp, "logsumexp", SOFT, "log(sum(exp(a))), without overflow," OVER WHERE) \
    X(vector_norm, "l2", VECTOR_NORM, "The norm of order 0, 1, 2 or inf" OVER WHERE) \
    X(var_mean, "var_mean", VARIANCE, \
      "The pair (variance, mean), from one pass" OVER DIVISOR WHERE) \
    X(std_mean, "std_mean", VARIANCE, \
      "The pair (standard deviation, mean), from one pass" OVER DIVISOR WHERE) \
    X(min_max, "min_max", EXTREME, "The pair (least, greatest), from one pass" OVER NEEDS_INITIAL) \
    X(layer_norm, "layer_norm", LAYER_NORM, \
      "(x - mean) / sqrt(var + eps) * weight + bias, by the mean and variance of each slice.\n" \
      "`weight` and `bias` broadcast to `x`." NORM_SLICES("mean, 1 / sqrt(var + eps)")) \
    X(rms_norm, "rms_norm", RMS_NORM, \
      "x / sqrt(ms + eps) * weight, where ms is the mean of the squares in each slice.\n" \
      "`weight` broadcasts to `x`." NORM_SLICES("1 / sqrt(ms + eps)")) \
    X(normalize, "normalize", NORMALIZE, \
      "x / max(length, eps), where length is each slice's norm of order `p`, which is 1 or 2." \
      NORM_SLICES("length")) \
    X(softmax, "softmax", SOFTMAX, \
      "exp(scale * x), divided by its sum over each slice, without overflow." SLICES("0")) \
    X(log_softmax, "log_softmax", SOFTMAX, \
      "The log of softmax, which stays finite where softmax rounds to 0." SLICES("-inf")) \
    X(select, "quantile", SELECT, \
      "A tuple with a result for each quantile in the list `q`. It is for redjit._quantiles.") \
    X(tile, "tile", TILE, "`A` repeated `reps` times along each axis, in C order.") \
    X(reduce, NULL, REDUCE, \
      "A tuple of statistics, such as ['min', 'max', 'var'], from one pass over `x`.\n\n" \
      "An argument that is omitted or None takes the default of `dialect`: 'numpy', 'torch',\n" \
      "'onnx', 'tensorflow', 'mindspore', 'nd4j' or 'mir'. `axis=()` is the empty list.\n" \
      "`index_dtype` is an integer type for indices and counts, which then ignore `dtype`.\n\n" \
      "`where` chooses the elements, and `weights` weighs them; both broadcast to `x`.\n" \
      "argmin and argmax give -1 for a slice in which nothing is chosen.\n" \
      "`initial` is one more element of each slice, for sum, prod, min and max.") \
    X(compile, NULL, COMPILE, \
      "A Kernel for arrays with the dtype, shape and strides of `x`, whose values are not read.\n\n" \
      "The arguments are those of reduce; for a tile, `stats` is 'tile' and `reps` is given.\n" \
      "Like `x`, `where` and `weights` give only a dtype, shape and strides. Pass the real arrays\n" \
      "with each call of the kernel.")
/* clang-format on */

typedef struct {
    const char *name;
    const char *word; /* NULL: the caller names the statistics */
    const family *family;
    rj_op op; /* the word, parsed */
} function;

static PyObject *act_on_masked(action *act, rj_op *op, operands *inputs, const arguments *bound) {
    PyObject *survey = masked_survey(op, inputs, argument(bound, ARG_INITIAL) != NULL,
                                     argument(bound, ARG_OUT) != NULL);
    return survey ? masked_answer(survey, act(op, inputs, bound)) : NULL;
}

static PyObject *act_on(action *act, rj_op *op, operands *inputs, const arguments *bound) {
    if (act == normalization_run)
        return act(op, inputs, bound);
    /* A tile only moves times, so the library need not know of them. */
    if (inputs->time && op->kind != RJ_TILE && !times_name(inputs->time, op->time_type))
        return NULL;
    return inputs->masked && act != act_later ? act_on_masked(act, op, inputs, bound)
                                              : act(op, inputs, bound);
}

/* The other kinds give a result as large as the input, or are called with an array in hand. */
static bool may_go_by_chunks(const function *self) {
    return self->op.kind == RJ_REDUCE && self->family != &COMPILE;
}

static PyObject *call(const function *self, PyObject *const *values, Py_ssize_t count,
                      PyObject *keywords) {
    const signature *takes = &self->family->takes;
    rj_op op = self->op;
    arguments bound;
    operands inputs;
    PyObject *answer = NULL;
    if (!arguments_bind(self->name, takes, values, count, keywords, &bound) ||
        (may_go_by_chunks(self) && lazy_takes_call(self->name, takes, &bound, &answer)))
        return answer;
    if (!attributes_read(&bound, self->family->axes, &op) ||
        !operands_open(bound.at[takes->parameters[0]], bound.at[ARG_WHERE], bound.at[ARG_WEIGHTS],
                       &inputs))
        return NULL;
    answer = act_on(self->family->act, &op, &inputs, &bound);
    operands_close(&inputs);
    return answer;
}

#define DEFINE(name, word, family, doc)                                                  \
    static function function_##name = {#name, word, &(family), {.size = sizeof(rj_op)}}; \
    static PyObject *call_##name(PyObject *Py_UNUSED(module), PyObject *const *values,   \
                                 Py_ssize_t count, PyObject *keywords) {                 \
        return call(&function_##name, values, count, keywords);                          \
    }
#define ADDRESS(name, word, family, doc) &function_##name,
#define METHOD(name, word, family, doc)                                              \
    {#name, (PyCFunction)(void (*)(void))call_##name, METH_FASTCALL | METH_KEYWORDS, \
     #name "(" family##_TEXT ")\n--\n\n" doc},

EACH_FUNCTION(DEFINE)

bool functions_add(PyObject *module) {
    static function *const functions[] = {EACH_FUNCTION(ADDRESS)};
    static PyMethodDef methods[] = {EACH_FUNCTION(METHOD){0}};
    for (int i = 0; i < COUNT_OF(functions); i++)
        if (functions[i]->word && !succeeded(rj_op_parse(functions[i]->word, &functions[i]->op)))
            return false;
    return PyModule_AddFunctions(module, methods) == 0;
}
