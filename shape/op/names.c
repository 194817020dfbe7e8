/* Types, statistics and ops from the words that people type. Case and outer spaces do not count. */
#include "shape/op/names.h"

#include "shape/base/dtype.h"
#include "shape/base/error.h"
#include "shape/op/attribute.h"
#include "shape/op/check.h"
#include "shape/op/method.h"
#include "shape/op/stat.h"

/* A reduction has no word here, since its statistics name it. */
static const char *const kind_words[RJ_KIND_END] = {
    [RJ_TILE] = "tile",
    [RJ_BROADCAST] = "broadcast",
    [RJ_TILE_GRADIENT] = "tile_gradient",
    [RJ_BROADCAST_GRADIENT] = "broadcast_gradient",
    [RJ_LAYER_NORM] = "layer_norm",
    [RJ_RMS_NORM] = "rms_norm",
    [RJ_NORMALIZE] = "normalize",
    [RJ_SOFTMAX] = "softmax",
    [RJ_LOG_SOFTMAX] = "log_softmax",
    [RJ_MEDIAN] = "median",
    [RJ_QUANTILE] = "quantile",
};

static const struct {
    const char *name;
    rj_stat first;
    rj_stat second;
} pairs[] = {
    {"var_mean", RJ_VAR, RJ_MEAN},
    {"std_mean", RJ_STD, RJ_MEAN},
    {"min_max", RJ_MIN, RJ_MAX},
};

enum { PAIR_COUNT = sizeof pairs / sizeof pairs[0] };

void rj_name_list_add(rj_name_list *names, const char *name) {
    const size_t used = strlen(names->text);
    (void)snprintf(names->text + used, sizeof names->text - used, "%s%s", used ? ", " : "", name);
}

/* Other names, on which C, NumPy and PyTorch do not disagree on 64-bit Linux. */
static const struct {
    const char *name;
    rj_dtype dtype;
} dtype_aliases[] = {
    {"fp16", RJ_F16},   {"fp32", RJ_F32},   {"fp64", RJ_F64},  {"half", RJ_F16},
    {"single", RJ_F32}, {"double", RJ_F64}, {"short", RJ_I16}, {"long", RJ_I64},
};

/* Names whose type depends on who says them. A guess would give a wrong type with no error. */
static const struct {
    const char *name;
    const char *meanings;
} ambiguous_dtypes[] = {
    {"float", "f64 in NumPy, but f32 in C and PyTorch"},
    {"int", "i64 in NumPy, but i32 in C and PyTorch"},
    {"byte", "i8 in NumPy, but u8 in PyTorch"},
};

/* Python prints and spells types with their module, as in torch.float16. */
static rj_token without_module(rj_token given) {
    static const char *const modules[] = {"np.", "numpy.", "torch."};
    for (size_t m = 0; m < sizeof modules / sizeof modules[0]; m++)
        if (rj_starts_with(given, modules[m]))
            return (rj_token){given.start + strlen(modules[m]), given.length - strlen(modules[m])};
    return given;
}

static rj_dtype find_dtype(rj_token given) {
    for (int d = RJ_BOOL; d < RJ_DTYPE_END; d++)
        if (rj_spells(given, rj_dtypes[d].name) || rj_spells(given, rj_dtypes[d].long_name))
            return (rj_dtype)d;
    for (size_t a = 0; a < sizeof dtype_aliases / sizeof dtype_aliases[0]; a++)
        if (rj_spells(given, dtype_aliases[a].name))
            return dtype_aliases[a].dtype;
    return RJ_DTYPE_UNSET;
}

static rj_status refuse_dtype(rj_token given) {
    for (size_t a = 0; a < sizeof ambiguous_dtypes / sizeof ambiguous_dtypes[0]; a++)
        if (rj_spells(without_module(given), ambiguous_dtypes[a].name))
            return rj_fail(RJ_ERROR_ARGUMENT, "the type '%s' is %s; name the one that you mean",
                           ambiguous_dtypes[a].name, ambiguous_dtypes[a].meanings);
    rj_name_list names = {""};
    for (int d = RJ_BOOL; d < RJ_DTYPE_END; d++)
        rj_name_list_add(&names, rj_dtypes[d].name);
    return rj_fail(RJ_ERROR_ARGUMENT, "unknown type '%.*s'; the types are %s",
                   rj_shown_length(given), given.start, names.text);
}

rj_status rj_dtype_parse(const char *name, rj_dtype *dtype) {
    if (!name || !dtype)
        return rj_fail(RJ_ERROR_ARGUMENT, "%s is NULL", name ? "dtype" : "name");
    const rj_token given = rj_trimmed(name, strlen(name));
    const rj_dtype found = find_dtype(without_module(given));
    if (found == RJ_DTYPE_UNSET)
        return refuse_dtype(given);
    *dtype = found;
    return RJ_OK;
}

static bool find_stat(rj_token given, rj_stat *stat) {
    for (int s = RJ_SUM; s < RJ_STAT_END; s++) {
        if (rj_spells(given, rj_stat_rows[s].name)) {
            *stat = (rj_stat)s;
            return true;
        }
    }
    return false;
}

static rj_name_list stat_names(void) {
    rj_name_list names = {""};
    for (int s = RJ_SUM; s < RJ_STAT_END; s++)
        rj_name_list_add(&names, rj_stat_rows[s].name);
    return names;
}

rj_status rj_stat_parse(const char *name, rj_stat *stat) {
    if (!name || !stat)
        return rj_fail(RJ_ERROR_ARGUMENT, "%s is NULL", name ? "stat" : "name");
    const rj_token given = rj_trimmed(name, strlen(name));
    if (find_stat(given, stat))
        return RJ_OK;
    return rj_fail(RJ_ERROR_ARGUMENT, "unknown statistic '%.*s'; the statistics are %s",
                   rj_shown_length(given), given.start, stat_names().text);
}

rj_status rj_method_parse(const char *name, rj_method *method) {
    if (!name || !method)
        return rj_fail(RJ_ERROR_ARGUMENT, "%s is NULL", name ? "method" : "name");
    const rj_token given = rj_trimmed(name, strlen(name));
    rj_name_list names = {""};
    for (int m = 0; m < RJ_METHOD_END; m++) {
        if (rj_spells(given, rj_method_rows[m].name)) {
            *method = (rj_method)m;
            return RJ_OK;
        }
        rj_name_list_add(&names, rj_method_rows[m].name);
    }
    return rj_fail(RJ_ERROR_ARGUMENT, "unknown method '%.*s'; the methods are %s",
                   rj_shown_length(given), given.start, names.text);
}

/* The list is checked for repeats after each word. So at its longest it holds every statistic, and
 * then one pair. */
_Static_assert(RJ_STAT_END - RJ_SUM + 2 <= RJ_MAX_OUTPUTS, "room for a pair after all statistics");

static bool append_stats(rj_token given, rj_stats *stats) {
    if (find_stat(given, &stats->at[stats->count])) {
        stats->count++;
        return true;
    }
    for (int p = 0; p < PAIR_COUNT; p++) {
        if (rj_spells(given, pairs[p].name)) {
            stats->at[stats->count++] = pairs[p].first;
            stats->at[stats->count++] = pairs[p].second;
            return true;
        }
    }
    return false;
}

static rj_status refuse_op(rj_token given) {
    rj_name_list names = stat_names();
    for (int p = 0; p < PAIR_COUNT; p++)
        rj_name_list_add(&names, pairs[p].name);
    return rj_fail(
        RJ_ERROR_ARGUMENT,
        "unknown op '%.*s'; give tile alone, or broadcast, tile_gradient, broadcast_gradient, layer_norm, rms_norm, normalize, softmax, log_softmax, median or quantile, or a comma list of %s, or of their nan forms such as nanmean",
        rj_shown_length(given), given.start, names.text);
}

static rj_token without_nan(rj_token given) {
    const size_t prefix = rj_starts_with(given, "nan") ? strlen("nan") : 0;
    return (rj_token){given.start + prefix, given.length - prefix};
}

static rj_status append_word(rj_token given, rj_op *op) {
    const bool first = op->stats.count == 0;
    const bool skip_nan = rj_starts_with(given, "nan");
    if (!append_stats(without_nan(given), &op->stats))
        return refuse_op(given);
    if (!first && skip_nan != op->skip_nan)
        return rj_fail(
            RJ_ERROR_ARGUMENT,
            "'%.*s' treats NaN unlike the statistics before it: use the nan form for all or for none",
            rj_shown_length(given), given.start);
    op->skip_nan = skip_nan;
    return rj_check_stats(&op->stats);
}

rj_status rj_op_type_parse(rj_token given, rj_op *op) {
    for (int kind = RJ_TILE; kind < RJ_KIND_END; kind++) {
        const rj_token word = RJ_FOR_SELECTIONS >> kind & 1 ? without_nan(given) : given;
        if (rj_spells(word, kind_words[kind])) {
            op->kind = (rj_kind)kind;
            op->skip_nan = word.length < given.length;
            return RJ_OK;
        }
    }
    for (;;) {
        const char *comma = memchr(given.start, ',', given.length);
        const size_t length = comma ? (size_t)(comma - given.start) : given.length;
        RJ_TRY(append_word(rj_trimmed(given.start, length), op));
        if (!comma)
            return RJ_OK;
        given = (rj_token){comma + 1, given.length - length - 1};
    }
}

rj_status rj_op_type_check(const rj_op *op) {
    if ((op->kind == RJ_REDUCE) != (op->stats.count > 0))
        return rj_fail(
            RJ_ERROR_ARGUMENT,
            "kind is %d with %d stats, but a reduction needs some, and the other kinds of op take none",
            (int)op->kind, op->stats.count);
    return RJ_OK;
}

static const char *one_word_for(const rj_op *op) {
    const rj_stats *stats = &op->stats;
    for (int p = 0; p < PAIR_COUNT && stats->count == 2; p++)
        if (stats->at[0] == pairs[p].first && stats->at[1] == pairs[p].second)
            return pairs[p].name;
    return kind_words[op->kind];
}

void rj_op_type_print(const rj_op *op, FILE *out) {
    const char *word = one_word_for(op);
    if (word)
        fputs(word, out);
    else
        for (int i = 0; i < op->stats.count; i++)
            fprintf(out, "%s%s", i ? "," : "", rj_stat_name(op->stats.at[i]));
}
