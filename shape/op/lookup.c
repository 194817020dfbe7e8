/* The frameworks' names for their ops and for themselves. docs/dialects.md lists them. */
#include "shape/op/lookup.h"

#include "shape/base/sized.h"
#include "shape/op/dialect.h"
#include "shape/op/names.h"

#include <float.h>
#include <string.h>

typedef struct {
    const char *name;
    rj_stat stats[2];
    bool skip_nan;
    rj_kind kind;
    const rj_op *preset;   /* attributes that the name implies, or NULL */
    const char *overloads; /* words that may follow the name and a dot, with spaces between */
} named_op;

static const rj_op global_pool = {.axes = RJ_AXES(2), .reduce_to_end = true};
static const rj_op each_matrix = {.axes = RJ_AXES(-2, -1)};
static const rj_op lite_index = {.axes = RJ_AXES(0), .out_dtype = RJ_I32};
static const rj_op last_to_end = {.axes = RJ_AXES(-1), .reduce_to_end = true};
static const rj_op onnx_rms = {.axes = RJ_AXES(-1), .reduce_to_end = true, .eps = RJ_REAL(1e-5)};
/* No length is smaller, so this eps does nothing but keep zeros from becoming NaN. */
static const rj_op onnx_lp = {.eps = RJ_REAL(DBL_TRUE_MIN)};
static const rj_op with_stats = {.with_stats = true};
static const rj_op second_axis = {.axes = RJ_AXES(1)};

/* clang-format off */
#define STAT(word, ...) {.name = (word), .stats = {__VA_ARGS__}}
#define NAN_STAT(word, stat) {.name = (word), .stats = {stat}, .skip_nan = true}
#define PRESET(word, stat, op) {.name = (word), .stats = {stat}, .preset = &(op)}
#define KIND(word, which) {.name = (word), .kind = (which)}
#define NAN_KIND(word, which) {.name = (word), .kind = (which), .skip_nan = true}
#define NORM(word, which, op) {.name = (word), .kind = (which), .preset = &(op)}
#define ATEN(word, words, ...) {.name = "aten::" word, .overloads = (words), __VA_ARGS__}
#define END {.name = NULL}

/* Of two names for one op, the first is the one to show. */
static const named_op *const named_ops[RJ_DIALECT_END] = {
    [RJ_NUMPY] = (const named_op[]){
        STAT("sum", RJ_SUM),       NAN_STAT("nansum", RJ_SUM),
        STAT("prod", RJ_PROD),     NAN_STAT("nanprod", RJ_PROD),
        STAT("mean", RJ_MEAN),     NAN_STAT("nanmean", RJ_MEAN),
        STAT("var", RJ_VAR),       NAN_STAT("nanvar", RJ_VAR),
        STAT("std", RJ_STD),       NAN_STAT("nanstd", RJ_STD),
        STAT("min", RJ_MIN),       NAN_STAT("nanmin", RJ_MIN),
        STAT("max", RJ_MAX),       NAN_STAT("nanmax", RJ_MAX),
        STAT("argmin", RJ_ARGMIN), NAN_STAT("nanargmin", RJ_ARGMIN),
        STAT("argmax", RJ_ARGMAX), NAN_STAT("nanargmax", RJ_ARGMAX),
        STAT("amin", RJ_MIN),      STAT("amax", RJ_MAX),
        STAT("any", RJ_ANY),       STAT("all", RJ_ALL),
        STAT("average", RJ_MEAN),  STAT("count_nonzero", RJ_COUNT_NONZERO),
        PRESET("linalg.matrix_norm", RJ_L2, each_matrix),
        STAT("linalg.vector_norm", RJ_L2), STAT("linalg.norm", RJ_L2),
        KIND("median", RJ_MEDIAN),     NAN_KIND("nanmedian", RJ_MEDIAN),
        KIND("quantile", RJ_QUANTILE), NAN_KIND("nanquantile", RJ_QUANTILE),
        KIND("tile", RJ_TILE),     KIND("broadcast_to", RJ_BROADCAST), END},
    /* min.out and max.out are missing on purpose: like min.other, they compare two tensors.
     * median.dim is missing because it gives an index too. */
    [RJ_TORCH] = (const named_op[]){
        ATEN("sum", "default out dim_IntList IntList_out", .stats = {RJ_SUM}),
        ATEN("nansum", "default out", .stats = {RJ_SUM}, .skip_nan = true),
        ATEN("prod", "default out dim_int int_out", .stats = {RJ_PROD}),
        ATEN("mean", "default out dim dtype_out", .stats = {RJ_MEAN}),
        ATEN("nanmean", "default out", .stats = {RJ_MEAN}, .skip_nan = true),
        ATEN("var", "default out dim correction correction_out", .stats = {RJ_VAR}),
        ATEN("std", "default out dim correction correction_out", .stats = {RJ_STD}),
        ATEN("var_mean", "default dim correction correction_out", .stats = {RJ_VAR, RJ_MEAN}),
        ATEN("std_mean", "default dim correction correction_out", .stats = {RJ_STD, RJ_MEAN}),
        ATEN("amin", "default out", .stats = {RJ_MIN}),
        ATEN("amax", "default out", .stats = {RJ_MAX}),
        ATEN("aminmax", "default out", .stats = {RJ_MIN, RJ_MAX}),
        ATEN("min", "default unary_out", .stats = {RJ_MIN}),
        ATEN("max", "default unary_out", .stats = {RJ_MAX}),
        STAT("aten::min.dim", RJ_MIN, RJ_ARGMIN), STAT("aten::min.dim_min", RJ_MIN, RJ_ARGMIN),
        STAT("aten::max.dim", RJ_MAX, RJ_ARGMAX), STAT("aten::max.dim_max", RJ_MAX, RJ_ARGMAX),
        ATEN("argmin", "default out", .stats = {RJ_ARGMIN}),
        ATEN("argmax", "default out", .stats = {RJ_ARGMAX}),
        ATEN("any", "default out dim dims dims_out all_out", .stats = {RJ_ANY}),
        ATEN("all", "default out dim dims dims_out all_out", .stats = {RJ_ALL}),
        ATEN("count_nonzero", "default out dim_IntList dim_IntList_out",
             .stats = {RJ_COUNT_NONZERO}),
        ATEN("logsumexp", "default out", .stats = {RJ_LOGSUMEXP}),
        ATEN("special_logsumexp", "default out", .stats = {RJ_LOGSUMEXP}),
        ATEN("linalg_vector_norm", "default out", .stats = {RJ_L2}),
        ATEN("linalg_norm", "default out", .stats = {RJ_L2}),
        PRESET("aten::linalg_matrix_norm.str_ord", RJ_L2, each_matrix),
        PRESET("aten::linalg_matrix_norm.str_ord_out", RJ_L2, each_matrix),
        ATEN("norm", "out dtype_out Scalar Scalar_out ScalarOpt_dim ScalarOpt_dim_dtype "
                     "ScalarOpt_dtype ScalarOpt_dtype_out", .stats = {RJ_L2}),
        ATEN("frobenius_norm", "out dim", .stats = {RJ_L2}),
        ATEN("median", "default out", .kind = RJ_MEDIAN),
        ATEN("nanmedian", "default out", .kind = RJ_MEDIAN, .skip_nan = true),
        ATEN("quantile", "default out scalar scalar_out", .kind = RJ_QUANTILE),
        ATEN("nanquantile", "default out scalar scalar_out", .kind = RJ_QUANTILE, .skip_nan = true),
        ATEN("tile", "default", .kind = RJ_TILE),
        ATEN("repeat", "default out", .kind = RJ_TILE),
        ATEN("broadcast_to", "default", .kind = RJ_BROADCAST),
        ATEN("expand", "default", .kind = RJ_BROADCAST),
        ATEN("expand_as", "default", .kind = RJ_BROADCAST),
        ATEN("expand_copy", "default out", .kind = RJ_BROADCAST),
        ATEN("sum_to_size", "default", .kind = RJ_BROADCAST_GRADIENT),
        ATEN("layer_norm", "default", .kind = RJ_LAYER_NORM),
        ATEN("native_layer_norm", "default out", .kind = RJ_LAYER_NORM, .preset = &with_stats),
        ATEN("rms_norm", "default", .kind = RJ_RMS_NORM),
        ATEN("_fused_rms_norm", "default", .kind = RJ_RMS_NORM, .preset = &with_stats),
        NORM("nn.functional.normalize", RJ_NORMALIZE, second_axis),
        ATEN("softmax", "int int_out", .kind = RJ_SOFTMAX),
        ATEN("_softmax", "default out", .kind = RJ_SOFTMAX),
        ATEN("special_softmax", "default", .kind = RJ_SOFTMAX),
        ATEN("log_softmax", "int int_out", .kind = RJ_LOG_SOFTMAX),
        ATEN("_log_softmax", "default out", .kind = RJ_LOG_SOFTMAX),
        ATEN("special_log_softmax", "default", .kind = RJ_LOG_SOFTMAX), END},
    [RJ_ONNX] = (const named_op[]){
        PRESET("GlobalAveragePool", RJ_MEAN, global_pool),
        PRESET("GlobalMaxPool", RJ_MAX, global_pool),
        PRESET("GlobalLpPool", RJ_L2, global_pool),
        STAT("ReduceSum", RJ_SUM),        STAT("ReduceProd", RJ_PROD),
        STAT("ReduceMean", RJ_MEAN),      STAT("ReduceSumSquare", RJ_SUM_SQUARE),
        STAT("ReduceMin", RJ_MIN),        STAT("ReduceMax", RJ_MAX),
        STAT("ReduceL1", RJ_L1),          STAT("ReduceL2", RJ_L2),
        STAT("ReduceLogSum", RJ_LOG_SUM), STAT("ReduceLogSumExp", RJ_LOGSUMEXP),
        STAT("ArgMin", RJ_ARGMIN),        STAT("ArgMax", RJ_ARGMAX),
        KIND("Tile", RJ_TILE),            KIND("Expand", RJ_BROADCAST),
        NORM("LayerNormalization", RJ_LAYER_NORM, last_to_end),
        NORM("RMSNormalization", RJ_RMS_NORM, onnx_rms),
        NORM("LpNormalization", RJ_NORMALIZE, onnx_lp),
        KIND("Softmax", RJ_SOFTMAX),      KIND("LogSoftmax", RJ_LOG_SOFTMAX), END},
    [RJ_TENSORFLOW] = (const named_op[]){
        STAT("Sum", RJ_SUM),       STAT("Prod", RJ_PROD),
        STAT("Mean", RJ_MEAN),     STAT("EuclideanNorm", RJ_L2),
        STAT("Min", RJ_MIN),       STAT("Max", RJ_MAX),
        STAT("ArgMin", RJ_ARGMIN), STAT("ArgMax", RJ_ARGMAX),
        STAT("Any", RJ_ANY),       STAT("All", RJ_ALL),
        KIND("Tile", RJ_TILE),     KIND("TileGrad", RJ_TILE_GRADIENT),
        KIND("BroadcastTo", RJ_BROADCAST), END},
    [RJ_MINDSPORE] = (const named_op[]){
        STAT("Mean", RJ_MEAN),     STAT("ReduceMean", RJ_MEAN),
        STAT("ReduceSum", RJ_SUM), STAT("ReduceProd", RJ_PROD),
        STAT("ReduceMin", RJ_MIN), STAT("ReduceMax", RJ_MAX),
        STAT("ReduceASum", RJ_L1), STAT("ASum", RJ_L1),
        STAT("ReduceL2", RJ_L2),   STAT("ReduceSumSquare", RJ_SUM_SQUARE),
        STAT("ReduceAll", RJ_ALL), STAT("All", RJ_ALL),
        STAT("Reduce", RJ_MEAN),   STAT("ReduceFusion", RJ_MEAN),
        PRESET("ArgMinFusion", RJ_ARGMIN, lite_index),
        PRESET("ArgMaxFusion", RJ_ARGMAX, lite_index),
        KIND("Tile", RJ_TILE),     KIND("TileFusion", RJ_TILE),
        KIND("BroadcastTo", RJ_BROADCAST), END},
    [RJ_ND4J] = (const named_op[]){
        STAT("reduce_sum", RJ_SUM),           STAT("reduce_prod", RJ_PROD),
        STAT("reduce_mean", RJ_MEAN),         STAT("reduce_logsumexp", RJ_LOGSUMEXP),
        STAT("reduce_variance", RJ_VAR),      STAT("reduce_stdev", RJ_STD),
        STAT("reduce_min", RJ_MIN),           STAT("reduce_max", RJ_MAX),
        STAT("reduce_norm1", RJ_L1),          STAT("reduce_norm2", RJ_L2),
        STAT("reduce_sqnorm", RJ_SUM_SQUARE), STAT("reduce_norm_max", RJ_ABS_MAX),
        STAT("argmin", RJ_ARGMIN),            STAT("argmax", RJ_ARGMAX),
        STAT("moments", RJ_MEAN, RJ_VAR),
        KIND("tile", RJ_TILE),                KIND("tile_bp", RJ_TILE_GRADIENT),
        KIND("broadcast_to", RJ_BROADCAST),   KIND("tile_to_shape", RJ_BROADCAST),
        KIND("tile_to_shape_bp", RJ_BROADCAST_GRADIENT), END},
    [RJ_MIR] = (const named_op[]){
        STAT("ReduceMean", RJ_MEAN), KIND("Broadcast", RJ_BROADCAST), END},
};
/* clang-format on */

/* A dialect need not have names of its own. */
static const named_op *names_in(rj_dialect dialect) {
    static const named_op none = END;
    return named_ops[dialect] ? named_ops[dialect] : &none;
}

static int stat_count(const named_op *named) {
    return (named->stats[0] != 0) + (named->stats[1] != 0);
}

static bool reduces_as(const rj_op *preset, const rj_op *op) {
    const size_t bytes = (size_t)preset->axes.count * sizeof op->axes.at[0];
    return op->reduce_to_end == preset->reduce_to_end && op->axes.count == preset->axes.count &&
           memcmp(op->axes.at, preset->axes.at, bytes) == 0;
}

static bool describes(const named_op *named, const rj_op *op) {
    const int count = stat_count(named);
    return op->kind == named->kind && op->skip_nan == named->skip_nan && op->stats.count == count &&
           memcmp(op->stats.at, named->stats, (size_t)count * sizeof named->stats[0]) == 0 &&
           (!named->preset || op->kind != RJ_REDUCE || reduces_as(named->preset, op));
}

const char *rj_op_framework_name(const rj_op *op) {
    if (!rj_dialect_name(op->dialect))
        return NULL;
    const named_op *named = names_in(op->dialect);
    while (named->name && !describes(named, op))
        named++;
    return named->name;
}

/* Whether the name has the form of an overload, as "aten::sum.dim_IntList" has for "aten::sum". The
 * overload need not exist. */
static bool is_overload_of(rj_token given, const named_op *named) {
    const size_t length = strlen(named->name);
    return named->overloads && given.length > length && given.start[length] == '.' &&
           rj_starts_with(given, named->name);
}

static bool goes_by(const named_op *named, rj_token given) {
    if (!is_overload_of(given, named))
        return rj_spells(given, named->name);
    const size_t start = strlen(named->name) + 1;
    const rj_token overload = {given.start + start, given.length - start};
    for (const char *at = named->overloads; *at; at += strspn(at, " ")) {
        const size_t length = strcspn(at, " ");
        if (rj_same_token(overload, (rj_token){at, length}))
            return true;
        at += length;
    }
    return false;
}

static rj_status refuse_name(rj_dialect dialect, rj_token given) {
    char names[1024] = ""; /* torch's are more than an rj_name_list holds */
    for (const named_op *named = names_in(dialect); named->name; named++) {
        if (is_overload_of(given, named))
            return rj_fail(RJ_ERROR_ARGUMENT,
                           "unknown op '%.*s': %s has no such overload, or it does other work than "
                           "any op of redjit",
                           rj_shown_length(given), given.start, named->name);
        const size_t used = strlen(names);
        (void)snprintf(names + used, sizeof names - used, "%s%s", used ? ", " : "", named->name);
    }
    return rj_fail(RJ_ERROR_ARGUMENT, "unknown op '%.*s'; the ops of the %s dialect are %s",
                   rj_shown_length(given), given.start, rj_dialect_name(dialect), names);
}

rj_status rj_op_lookup(rj_dialect dialect, const char *name, rj_op *op) {
    if (!name)
        return rj_fail(RJ_ERROR_ARGUMENT, "name is NULL");
    RJ_TRY(rj_check_dialect(dialect));
    const rj_token given = rj_trimmed(name, strlen(name));
    const named_op *named = names_in(dialect);
    while (named->name && !goes_by(named, given))
        named++;
    if (!named->name)
        return refuse_name(dialect, given);
    rj_op found = named->preset ? *named->preset : (rj_op){0};
    found.kind = named->kind;
    found.stats = (rj_stats){stat_count(named), {named->stats[0], named->stats[1]}};
    found.skip_nan = named->skip_nan;
    found.dialect = dialect;
    RJ_GIVE_OUT(&found, op);
    return RJ_OK;
}

rj_status rj_dialect_parse(const char *name, rj_dialect *dialect) {
    if (!name || !dialect)
        return rj_fail(RJ_ERROR_ARGUMENT, "%s is NULL", name ? "dialect" : "name");
    const rj_token given = rj_trimmed(name, strlen(name));
    rj_name_list names = {""};
    for (int d = 0; d < RJ_DIALECT_END; d++) {
        if (rj_spells(given, rj_dialect_rows[d].name)) {
            *dialect = (rj_dialect)d;
            return RJ_OK;
        }
        rj_name_list_add(&names, rj_dialect_rows[d].name);
    }
    return rj_fail(RJ_ERROR_ARGUMENT, "unknown dialect '%.*s'; the dialects are %s",
                   rj_shown_length(given), given.start, names.text);
}
