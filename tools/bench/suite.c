#include "bench/suite.h"

#include "common/text.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

enum { NAME, OP, DTYPE, SHAPE, AXES, LAYOUT, COLUMN_COUNT };
enum { MAX_LINE = 4096 };

static const char *const column_names[COLUMN_COUNT] = {"name",  "op",   "dtype",
                                                       "shape", "axes", "layout"};
static const char columns_help[] =
    "the columns are name, op, dtype, shape, axes and layout, parted by tabs or commas";

typedef const char *row[COLUMN_COUNT];

static char *trim(char *text) {
    text += strspn(text, " ");
    for (char *end = strchr(text, '\0'); end > text && end[-1] == ' ';)
        *--end = '\0';
    return text;
}

static char *unquote(char *text) {
    const size_t length = strlen(text);
    if (length < 2 || text[0] != '"' || text[length - 1] != '"')
        return text;
    text[length - 1] = '\0';
    return trim(text + 1);
}

static bool starts_number(const char *text) {
    text += strspn(text, " ");
    return isdigit((unsigned char)text[*text == '-']);
}

/* Quotes and brackets hide a delimiter. In a bare list, so does a number after a comma. */
static char *field_end(char *at, char delimiter, bool is_bare_list) {
    bool quoted = false;
    int depth = 0;
    for (; *at; at++) {
        quoted ^= *at == '"';
        depth += (*at == '(' || *at == '[') - (*at == ')' || *at == ']');
        const bool hidden =
            quoted || depth > 0 || (delimiter == ',' && is_bare_list && starts_number(at + 1));
        if (*at == delimiter && (delimiter == '\t' || !hidden))
            break;
    }
    return at;
}

static bool split(char *line, row fields, problem *why) {
    const char delimiter = strchr(line, '\t') ? '\t' : strchr(line, ';') ? ';' : ',';
    for (int column = 0; column < COLUMN_COUNT; column++) {
        /* After a shape of one number, more numbers could be extents as well as axes. */
        const bool is_bare_list =
            column == LAYOUT || (column == AXES && strpbrk(fields[SHAPE], "xX, "));
        char *end = field_end(line, delimiter, is_bare_list);
        char *next = *end ? end + 1 : end;
        *end = '\0';
        fields[column] = unquote(trim(line));
        line = next;
    }
    if (line[strspn(line, " \t,;")] || starts_number(fields[LAYOUT]))
        return fail(why, "too many columns: %s; put a list with commas in double quotes",
                    columns_help);
    return true;
}

/* Two of the columns' names make a heading, wherever they stand; a workload may have one. */
static bool is_heading(const row fields) {
    int names = 0;
    for (int field = 0; field < COLUMN_COUNT; field++)
        for (int column = 0; column < COLUMN_COUNT; column++)
            names += strcasecmp(fields[field], column_names[column]) == 0;
    return names >= 2;
}

static bool check_heading(const row fields, problem *why) {
    for (int column = 0; column < COLUMN_COUNT; column++)
        if (strcasecmp(fields[column], column_names[column]) != 0 &&
            (column < AXES || *fields[column]))
            return fail(why, "column %d is headed '%.40s', but %s", column + 1, fields[column],
                        columns_help);
    return true;
}

/* If the word names no op, request_make says why. */
static bool takes_multiples(const char *word, const char *dialect_name) {
    rj_op op = RJ_OP(.kind = RJ_REDUCE);
    rj_dialect dialect;
    if (!dialect_name || rj_dialect_parse(dialect_name, &dialect) != RJ_OK ||
        rj_op_lookup(dialect, word, &op) != RJ_OK)
        rj_op_parse(word, &op);
    return op.kind == RJ_TILE || op.kind == RJ_TILE_GRADIENT;
}

static bool add_row(const row fields, const char *dialect, workload_list *list, problem *why) {
    for (int column = NAME; column <= SHAPE; column++)
        if (!*fields[column])
            return fail(why, "its %s is missing: %s", column_names[column], columns_help);

    request_flags typed = {.dialect = dialect, .layout = *fields[LAYOUT] ? fields[LAYOUT] : NULL};
    TRY(succeeded(rj_dtype_parse(fields[DTYPE], &typed.dtype), why));
    TRY(parse_list(fields[SHAPE], &typed.shape, why) || fail_in(why, "shape"));
    rj_list *axes = takes_multiples(fields[OP], dialect) ? &typed.multiples : &typed.axes;
    TRY(!*fields[AXES] || parse_list(fields[AXES], axes, why) || fail_in(why, "axes"));

    request asked;
    return request_make(fields[OP], &typed, &asked, why) &&
           add_workload(list, fields[NAME], &asked, why);
}

static bool take_line(const char *start, size_t length, const char *dialect, workload_list *list,
                      problem *why) {
    if (length > MAX_LINE)
        return fail(why, "it has %zu bytes; the limit is %d", length, MAX_LINE);
    char line[MAX_LINE + 1];
    memcpy(line, start, length);
    line[length] = '\0';
    const char first = line[strspn(line, " \t,;")];
    if (first == '\0' || first == '#')
        return true;

    row fields;
    TRY(split(line, fields, why));
    return is_heading(fields) ? check_heading(fields, why) : add_row(fields, dialect, list, why);
}

bool suite_parse(const char *file, size_t size, const char *dialect, workload_list *list,
                 problem *why) {
    static const char mark[] = "\xef\xbb\xbf";
    const size_t mark_size = sizeof mark - 1;
    size_t at = size >= mark_size && memcmp(file, mark, mark_size) == 0 ? mark_size : 0;
    for (size_t number = 1; at < size; number++) {
        size_t end = at;
        for (; end < size && file[end] != '\n' && file[end] != '\r'; end++)
            if (file[end] == '\0')
                return fail(why, "it holds a zero byte, as UTF-16 does; save it as UTF-8 text");
        TRY(take_line(file + at, end - at, dialect, list, why) || fail_in(why, "line %zu", number));
        at = end + (end + 1 < size && file[end] == '\r' && file[end + 1] == '\n' ? 2 : 1);
    }
    return list->count > 0 || fail(why, "it holds no workload");
}
