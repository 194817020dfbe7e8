#include "shape/lookup.h"

#include "shape/dialect.h"
#include "shape/error.h"
#include "shape/names.h"

#include <string.h>

typedef struct {
    const char *name;
    rj_stat stats[2];
    bool skip_nan;
    rj_kind kind;
} named_op;

/* clang-format off */
#define STAT(word, ...) {.name = (word), .stats = {__VA_ARGS__}}
#define NAN_STAT(word, stat) {.name = (word), .stats = {stat}, .skip_nan = true}
#define KIND(word, which) {.name = (word), .kind = (which)}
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
        STAT("count_nonzero", RJ_COUNT_NONZERO),
        KIND("tile", RJ_TILE),     KIND("broadcast_to", RJ_BROADCAST), END},
    [RJ_TORCH] = (const named_op[]){
        STAT("aten::sum", RJ_SUM),       NAN_STAT("aten::nansum", RJ_SUM),
        STAT("aten::mean", RJ_MEAN),     NAN_STAT("aten::nanmean", RJ_MEAN),
        STAT("aten::var", RJ_VAR),       STAT("aten::var_mean", RJ_VAR, RJ_MEAN),
        STAT("aten::std", RJ_STD),       STAT("aten::std_mean", RJ_STD, RJ_MEAN),
        STAT("aten::amin", RJ_MIN),      STAT("aten::amax", RJ_MAX),
        STAT("aten::prod", RJ_PROD),     STAT("aten::aminmax", RJ_MIN, RJ_MAX),
        STAT("aten::argmin", RJ_ARGMIN), STAT("aten::argmax", RJ_ARGMAX),
        STAT("aten::any", RJ_ANY),       STAT("aten::all", RJ_ALL),
        STAT("aten::count_nonzero", RJ_COUNT_NONZERO),
        STAT("aten::logsumexp", RJ_LOGSUMEXP),
        KIND("aten::tile", RJ_TILE),     KIND("aten::broadcast_to", RJ_BROADCAST),
        KIND("aten::sum_to_size", RJ_BROADCAST_GRADIENT), END},
    [RJ_ONNX] = (const named_op[]){
        STAT("ReduceSum", RJ_SUM),        STAT("ReduceProd", RJ_PROD),
        STAT("ReduceMean", RJ_MEAN),      STAT("ReduceSumSquare", RJ_SUM_SQUARE),
        STAT("ReduceMin", RJ_MIN),        STAT("ReduceMax", RJ_MAX),
        STAT("ReduceL1", RJ_L1),          STAT("ReduceL2", RJ_L2),
        STAT("ReduceLogSum", RJ_LOG_SUM), STAT("ReduceLogSumExp", RJ_LOGSUMEXP),
        STAT("ArgMin", RJ_ARGMIN),        STAT("ArgMax", RJ_ARGMAX),
        KIND("Tile", RJ_TILE), END},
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
        STAT("ReduceAll", RJ_ALL), KIND("Tile", RJ_TILE), END},
    [RJ_ND4J] = (const named_op[]){
        STAT("reduce_sum", RJ_SUM),           STAT("reduce_prod", RJ_PROD),
        STAT("reduce_mean", RJ_MEAN),         STAT("reduce_logsumexp", RJ_LOGSUMEXP),
        STAT("reduce_variance", RJ_VAR),      STAT("reduce_stdev", RJ_STD),
        STAT("reduce_min", RJ_MIN),           STAT("reduce_max", RJ_MAX),
        STAT("reduce_norm1", RJ_L1),          STAT("reduce_norm2", RJ_L2),
        STAT("reduce_sqnorm", RJ_SUM_SQUARE), STAT("reduce_norm_max", RJ_ABS_MAX),
        STAT("argmin", RJ_ARGMIN),            STAT("argmax", RJ_ARGMAX),
        KIND("tile", RJ_TILE), END},
    [RJ_MIR] = (const named_op[]){STAT("ReduceMean", RJ_MEAN), END},
};
/* clang-format on */

static int stat_count(const named_op *named) {
    return (named->stats[0] != 0) + (named->stats[1] != 0);
}

static bool describes(const named_op *named, const rj_op *op) {
    const int count = stat_count(named);
    return op->kind == named->kind && op->skip_nan == named->skip_nan && op->stats.count == count &&
           memcmp(op->stats.at, named->stats, (size_t)count * sizeof named->stats[0]) == 0;
}

const char *rj_op_framework_name(const rj_op *op) {
    if (!rj_dialect_name(op->dialect))
        return NULL;
    const named_op *named = named_ops[op->dialect];
    while (named->name && !describes(named, op))
        named++;
    return named->name;
}

/* Unlike redjit's own names, a framework's have capitals. */
static bool spells(rj_word given, const char *name) {
    size_t i = 0;
    while (i < given.length && rj_lower(given.start[i]) == rj_lower(name[i]))
        i++;
    return i == given.length && name[i] == '\0';
}

rj_status rj_op_lookup(rj_dialect dialect, const char *name, rj_op *op) {
    if (!name || !op)
        return rj_fail(RJ_ERROR_ARGUMENT, "%s is NULL", name ? "op" : "name");
    RJ_TRY(rj_check_size("op", op->size, sizeof *op));
    RJ_TRY(rj_check_dialect(dialect));
    const rj_word given = rj_trimmed(name, strlen(name));
    rj_name_list names = {""};
    for (const named_op *named = named_ops[dialect]; named->name; named++) {
        if (spells(given, named->name)) {
            *op = RJ_OP(.kind = named->kind,
                        .stats = {stat_count(named), {named->stats[0], named->stats[1]}},
                        .skip_nan = named->skip_nan, .dialect = dialect);
            return RJ_OK;
        }
        rj_name_list_add(&names, named->name);
    }
    return rj_fail(RJ_ERROR_ARGUMENT, "unknown op '%.*s'; the ops of the %s dialect are %s",
                   rj_shown_length(given), given.start, rj_dialect_name(dialect), names.text);
}

rj_status rj_dialect_parse(const char *name, rj_dialect *dialect) {
    if (!name || !dialect)
        return rj_fail(RJ_ERROR_ARGUMENT, "%s is NULL", name ? "dialect" : "name");
    const rj_word given = rj_trimmed(name, strlen(name));
    rj_name_list names = {""};
    for (int d = 0; d < RJ_DIALECT_END; d++) {
        if (spells(given, rj_dialect_rows[d].name)) {
            *dialect = (rj_dialect)d;
            return RJ_OK;
        }
        rj_name_list_add(&names, rj_dialect_rows[d].name);
    }
    return rj_fail(RJ_ERROR_ARGUMENT, "unknown dialect '%.*s'; the dialects are %s",
                   rj_shown_length(given), given.start, names.text);
}
