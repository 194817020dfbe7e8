/* The table of functions such as sum and var: the parameters, op and docstring of each. */
#include "functions.h"

#include "attributes.h"
#include "errors.h"
#include "kernel.h"
#include "norm.h"
#include "out.h"
#include "run.h"

/* Functions that differ only in their op. */
typedef struct {
    signature takes; /* the array comes first */
    axes_rule axes;
    PyObject *(*act)(rj_op *op, const operand *input, const arguments *bound);
} family;

static PyObject *act_plainly(rj_op *op, const operand *input, const arguments *bound) {
    return run_op(op, input, (delivery){.out = argument(bound, ARG_OUT)});
}

/* A float `out` acts as `dtype`, so that the result is rounded once, straight to its type. */
static PyObject *act_in_out_dtype(rj_op *op, const operand *input, const arguments *bound) {
    PyObject *out = argument(bound, ARG_OUT);
    if (out && !op->out_dtype)
        op->out_dtype = out_float_dtype(out);
    return act_plainly(op, input, bound);
}

static PyObject *act_for_index(rj_op *op, const operand *input, const arguments *bound) {
    return run_op(op, input,
                  (delivery){.out = argument(bound, ARG_OUT), .refuses_all_nan = op->skip_nan});
}

static PyObject *act_for_tuple(rj_op *op, const operand *input, const arguments *bound) {
    return run_op(op, input, (delivery){.out = argument(bound, ARG_OUT), .as_tuple = true});
}

static PyObject *act_later(rj_op *op, const operand *input, const arguments *Py_UNUSED(bound)) {
    return kernel_new(op, input);
}

/* Each family, then the signature that `help` and `inspect` show for it. */
/* clang-format off */
static const family TOTAL = {
    {1, 7, {ARG_A, ARG_AXIS, ARG_DTYPE, ARG_OUT, ARG_KEEPDIMS, ARG_INITIAL, ARG_WHERE}},
    AXES_TUPLE, act_in_out_dtype};
#define TOTAL_TEXT "a, axis=None, dtype=None, out=None, keepdims=False"

static const family MEAN = {
    {1, 5, {ARG_A, ARG_AXIS, ARG_DTYPE, ARG_OUT, ARG_KEEPDIMS, ARG_WHERE}},
    AXES_TUPLE, act_in_out_dtype};
#define MEAN_TEXT TOTAL_TEXT

static const family VARIANCE = {
    {1, 6, {ARG_A, ARG_AXIS, ARG_DTYPE, ARG_OUT, ARG_DDOF, ARG_KEEPDIMS, ARG_CORRECTION, ARG_WHERE,
            ARG_MEAN}},
    AXES_TUPLE, act_in_out_dtype};
#define VARIANCE_TEXT \
    "a, axis=None, dtype=None, out=None, ddof=0, keepdims=False, *, correction=None"

static const family EXTREME = {
    {1, 6, {ARG_A, ARG_AXIS, ARG_OUT, ARG_KEEPDIMS, ARG_INITIAL, ARG_WHERE}},
    AXES_TUPLE, act_plainly};
#define EXTREME_TEXT "a, axis=None, out=None, keepdims=False"

static const family TRUTH = {
    {1, 4, {ARG_A, ARG_AXIS, ARG_OUT, ARG_KEEPDIMS, ARG_WHERE}}, AXES_TUPLE, act_plainly};
#define TRUTH_TEXT EXTREME_TEXT

static const family INDEX = {
    {1, 3, {ARG_A, ARG_AXIS, ARG_OUT, ARG_KEEPDIMS}}, AXES_SINGLE, act_for_index};
#define INDEX_TEXT "a, axis=None, out=None, *, keepdims=False"

static const family COUNT = {{1, 2, {ARG_A, ARG_AXIS, ARG_KEEPDIMS}}, AXES_TUPLE, act_plainly};
#define COUNT_TEXT "a, axis=None, *, keepdims=False"

static const family SOFT = {
    {1, 2, {ARG_A, ARG_AXIS, ARG_DTYPE, ARG_OUT, ARG_KEEPDIMS}}, AXES_TUPLE, act_in_out_dtype};
#define SOFT_TEXT "a, axis=None, *, dtype=None, out=None, keepdims=False"

static const family NORM = {
    {1, 1, {ARG_X, ARG_AXIS, ARG_KEEPDIMS, ARG_ORD}}, AXES_TUPLE, norm_run};
#define NORM_TEXT "x, *, axis=None, keepdims=False, ord=2"

static const family TILE = {
    {2, 2, {ARG_CAPITAL_A, ARG_REPS, ARG_OUT, ARG_DIALECT}}, AXES_ITERABLE, act_plainly};
#define TILE_TEXT "A, reps, *, out=None, dialect=None"

#define REQUEST ARG_X, REQUEST_PARAMETERS
#define REQUEST_TEXT "x, stats, axis=None, *, keepdims=None, correction=None, ddof=None, " \
    "dtype=None, skip_nan=False, dialect=None, noop_with_empty_axes=False, " \
    "select_last_index=False, index_dtype=None"

static const family REDUCE = {
    {2, 3, {REQUEST, ARG_OUT, ARG_INITIAL, ARG_WHERE}}, AXES_ITERABLE, act_for_tuple};
#define REDUCE_TEXT REQUEST_TEXT ", out=None"

static const family COMPILE = {{2, 3, {REQUEST, ARG_REPS}}, AXES_ITERABLE, act_later};
#define COMPILE_TEXT REQUEST_TEXT ", reps=..."

#define OVER " over `axis`, or over all axes if that is None."
#define NO_NAN "\n\nNaN is left out."
#define DIVISOR "\n\nThe divisor is the count less `ddof`, for which `correction` is another name."
#define FIRST " along `axis`, or in the flattened array. The first wins a tie."
#define ALL_NAN NO_NAN " A slice with nothing else raises ValueError."

/* The name, the word for rj_op_parse, the family and the docstring. */
#define EACH_FUNCTION(X) \
    X(sum, "sum", TOTAL, "The sum" OVER) \
    X(prod, "prod", TOTAL, "The product" OVER) \
    X(mean, "mean", MEAN, "The mean" OVER) \
    X(var, "var", VARIANCE, "The variance" OVER DIVISOR) \
    X(std, "std", VARIANCE, "The standard deviation" OVER DIVISOR) \
    X(min, "min", EXTREME, "The least value" OVER) \
    X(max, "max", EXTREME, "The greatest value" OVER) \
    X(argmin, "argmin", INDEX, "The index of the least value" FIRST) \
    X(argmax, "argmax", INDEX, "The index of the greatest value" FIRST) \
    X(any, "any", TRUTH, "Whether some value is true" OVER) \
    X(all, "all", TRUTH, "Whether every value is true" OVER) \
    X(count_nonzero, "count_nonzero", COUNT, "The number of values that are not 0" OVER) \
    X(nansum, "nansum", TOTAL, "The sum" OVER NO_NAN) \
    X(nanprod, "nanprod", TOTAL, "The product" OVER NO_NAN) \
    X(nanmean, "nanmean", MEAN, "The mean" OVER NO_NAN) \
    X(nanvar, "nanvar", VARIANCE, "The variance" OVER NO_NAN DIVISOR) \
    X(nanstd, "nanstd", VARIANCE, "The standard deviation" OVER NO_NAN DIVISOR) \
    X(nanmin, "nanmin", EXTREME, "The least value" OVER NO_NAN) \
    X(nanmax, "nanmax", EXTREME, "The greatest value" OVER NO_NAN) \
    X(nanargmin, "nanargmin", INDEX, "The index of the least value" FIRST ALL_NAN) \
    X(nanargmax, "nanargmax", INDEX, "The index of the greatest value" FIRST ALL_NAN) \
    X(logsumexp, "logsumexp", SOFT, "log(sum(exp(a))), without overflow," OVER) \
    X(vector_norm, "l2", NORM, "The norm of order 0, 1, 2 or inf" OVER) \
    X(var_mean, "var_mean", VARIANCE, "The pair (variance, mean), from one pass" OVER DIVISOR) \
    X(std_mean, "std_mean", VARIANCE, "The pair (deviation, mean), from one pass" OVER DIVISOR) \
    X(min_max, "min_max", EXTREME, "The pair (least, greatest), from one pass" OVER) \
    X(tile, "tile", TILE, "`A` repeated `reps` times along each axis, in C order.") \
    X(reduce, NULL, REDUCE, \
      "A tuple of statistics, such as ['min', 'max', 'var'], from one pass over `x`.\n\n" \
      "An argument that is omitted or None takes the default of `dialect`: 'numpy', 'torch',\n" \
      "'onnx', 'tensorflow', 'mindspore', 'nd4j' or 'mir'. `axis=()` is the empty list.\n" \
      "`index_dtype` is an integer type for indices and counts, which then ignore `dtype`.") \
    X(compile, NULL, COMPILE, \
      "A Kernel for arrays with the dtype, shape and strides of `x`, whose values are not read.\n\n" \
      "The arguments are those of reduce; for a tile, `stats` is 'tile' and `reps` is given.")
/* clang-format on */

typedef struct {
    const char *name;
    const char *word; /* NULL: the caller names the statistics */
    const family *family;
    rj_op op; /* the word, parsed */
} function;

static PyObject *call(const function *self, PyObject *const *values, Py_ssize_t count,
                      PyObject *keywords) {
    const signature *takes = &self->family->takes;
    rj_op op = self->op;
    arguments bound;
    operand input;
    if (!arguments_bind(self->name, takes, values, count, keywords, &bound) ||
        !attributes_read(&bound, self->family->axes, &op) ||
        !operand_open(bound.at[takes->parameters[0]], &input))
        return NULL;
    PyObject *answer = self->family->act(&op, &input, &bound);
    operand_close(&input);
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
