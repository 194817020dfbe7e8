/* Types, statistics and ops from the words that people type. Case and outer spaces do not count. */
#include "shape/check.h"
#include "shape/dtype.h"
#include "shape/error.h"
#include "shape/stat.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

typedef struct {
    const char *start;
    size_t length;
} word;

typedef struct {
    char text[384];
} name_list;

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

static word trimmed(const char *start, size_t length) {
    for (; length > 0 && isspace((unsigned char)*start); length--)
        start++;
    while (length > 0 && isspace((unsigned char)start[length - 1]))
        length--;
    return (word){start, length};
}

static bool starts_with(word given, const char *name) {
    return given.length >= strlen(name) && strncasecmp(given.start, name, strlen(name)) == 0;
}

static bool spells(word given, const char *name) {
    return given.length == strlen(name) && starts_with(given, name);
}

/* For "%.*s": a long word must leave room for the rest of its message. */
static int shown_length(word given) {
    return given.length < 80 ? (int)given.length : 80;
}

static void list_name(name_list *names, const char *name) {
    const size_t used = strlen(names->text);
    (void)snprintf(names->text + used, sizeof names->text - used, "%s%s", used ? ", " : "", name);
}

rj_status rj_dtype_parse(const char *name, rj_dtype *dtype) {
    if (!name || !dtype)
        return rj_fail(RJ_ERROR_ARGUMENT, "%s is NULL", name ? "dtype" : "name");
    const word given = trimmed(name, strlen(name));
    for (int d = RJ_BOOL; d < RJ_DTYPE_END; d++) {
        if (spells(given, rj_dtypes[d].name) || spells(given, rj_dtypes[d].long_name)) {
            *dtype = (rj_dtype)d;
            return RJ_OK;
        }
    }
    name_list names = {""};
    for (int d = RJ_BOOL; d < RJ_DTYPE_END; d++)
        list_name(&names, rj_dtypes[d].name);
    return rj_fail(RJ_ERROR_ARGUMENT, "unknown type '%.*s'; the types are %s", shown_length(given),
                   given.start, names.text);
}

static bool find_stat(word given, rj_stat *stat) {
    for (int s = RJ_SUM; s < RJ_STAT_END; s++) {
        if (spells(given, rj_stat_rows[s].name)) {
            *stat = (rj_stat)s;
            return true;
        }
    }
    return false;
}

static name_list stat_names(void) {
    name_list names = {""};
    for (int s = RJ_SUM; s < RJ_STAT_END; s++)
        list_name(&names, rj_stat_rows[s].name);
    return names;
}

rj_status rj_stat_parse(const char *name, rj_stat *stat) {
    if (!name || !stat)
        return rj_fail(RJ_ERROR_ARGUMENT, "%s is NULL", name ? "stat" : "name");
    const word given = trimmed(name, strlen(name));
    if (find_stat(given, stat))
        return RJ_OK;
    return rj_fail(RJ_ERROR_ARGUMENT, "unknown statistic '%.*s'; the statistics are %s",
                   shown_length(given), given.start, stat_names().text);
}

/* Checking after each word keeps repeats out, and so keeps the list within its bounds. */
_Static_assert(RJ_STAT_END - RJ_SUM + 2 <= RJ_MAX_OUTPUTS, "room for a pair after all statistics");

static bool append_stats(word given, rj_stats *stats) {
    if (find_stat(given, &stats->at[stats->count])) {
        stats->count++;
        return true;
    }
    for (int p = 0; p < PAIR_COUNT; p++) {
        if (spells(given, pairs[p].name)) {
            stats->at[stats->count++] = pairs[p].first;
            stats->at[stats->count++] = pairs[p].second;
            return true;
        }
    }
    return false;
}

static rj_status refuse_op(word given) {
    name_list names = stat_names();
    for (int p = 0; p < PAIR_COUNT; p++)
        list_name(&names, pairs[p].name);
    return rj_fail(
        RJ_ERROR_ARGUMENT,
        "unknown op '%.*s'; give tile alone, or a comma list of %s, or of their nan forms such as nanmean",
        shown_length(given), given.start, names.text);
}

static rj_status append_word(word given, rj_op *op) {
    const bool first = op->stats.count == 0;
    const bool skip_nan = starts_with(given, "nan");
    const size_t prefix = skip_nan ? strlen("nan") : 0;
    if (!append_stats((word){given.start + prefix, given.length - prefix}, &op->stats))
        return refuse_op(given);
    if (!first && skip_nan != op->skip_nan)
        return rj_fail(
            RJ_ERROR_ARGUMENT,
            "'%.*s' treats NaN unlike the statistics before it: use the nan form for all or for none",
            shown_length(given), given.start);
    op->skip_nan = skip_nan;
    return rj_check_stats(&op->stats);
}

static rj_status append_words(const char *text, rj_op *op) {
    for (;;) {
        const size_t length = strcspn(text, ",");
        RJ_TRY(append_word(trimmed(text, length), op));
        if (text[length] == '\0')
            return RJ_OK;
        text += length + 1;
    }
}

rj_status rj_op_parse(const char *text, rj_op *op) {
    if (!text || !op)
        return rj_fail(RJ_ERROR_ARGUMENT, "%s is NULL", text ? "op" : "text");
    RJ_TRY(rj_check_size("op", op->size, sizeof *op));
    const bool is_tile = spells(trimmed(text, strlen(text)), "tile");
    rj_op parsed = RJ_OP(.kind = is_tile ? RJ_TILE : RJ_REDUCE);
    if (!is_tile)
        RJ_TRY(append_words(text, &parsed));
    *op = parsed;
    return RJ_OK;
}
