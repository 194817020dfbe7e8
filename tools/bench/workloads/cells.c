/* Cuts one line of a table into cells. */
#include "bench/workloads/cells.h"

#include <ctype.h>
#include <string.h>

char find_delimiter(const char *line) {
    return strchr(line, '\t') ? '\t' : strchr(line, ';') ? ';' : ',';
}

bool starts_number(const char *text) {
    text += strspn(text, " ");
    return isdigit((unsigned char)text[*text == '-']);
}

static char *trim(char *text) {
    text += strspn(text, " ");
    for (char *end = strchr(text, '\0'); end > text && end[-1] == ' ';)
        *--end = '\0';
    return text;
}

/* Inside quotes, a spreadsheet writes a quote twice. */
static char *unquote(char *text) {
    const size_t length = strlen(text);
    if (length < 2 || text[0] != '"' || text[length - 1] != '"')
        return text;
    text[length - 1] = '\0';
    char *to = text;
    for (const char *from = text + 1; *from; from += from[0] == '"' && from[1] == '"' ? 2 : 1)
        *to++ = *from;
    *to = '\0';
    return trim(text);
}

/* Where the cell ends if it is wholly in double quotes, or else NULL. */
static char *end_of_quoted(char *at, char delimiter) {
    at += strspn(at, " ");
    if (*at != '"')
        return NULL;
    while (*at == '"') { /* a doubled quote closes the cell and opens it again */
        at = strchr(at + 1, '"');
        if (!at)
            return NULL;
        at++;
    }
    at += strspn(at, " ");
    return *at == delimiter || *at == '\0' ? at : NULL;
}

/* NULL if a quote or a bracket stays open, and so would swallow the cells after it. */
static char *end_of_value(char *at, char delimiter, bool is_bare_list) {
    bool quoted = false;
    int depth = 0;
    for (; *at; at++) {
        quoted ^= *at == '"';
        depth += (*at == '(' || *at == '[') - (*at == ')' || *at == ']');
        const bool continues_list = is_bare_list && delimiter == ',' && starts_number(at + 1);
        if (*at == delimiter && !quoted && depth <= 0 && !continues_list)
            break;
    }
    return quoted || depth > 0 ? NULL : at;
}

/* NULL if the cell does not end on this line. */
static char *end_of_cell(char *at, char delimiter, cell_kind kind) {
    char *end = end_of_quoted(at, delimiter);
    if (end)
        return end;
    if (kind == CELL_PROSE && *at == '"' && !strchr(at + 1, '"'))
        return NULL;
    if (kind == CELL_PROSE || delimiter == '\t')
        return strchrnul(at, delimiter);
    return end_of_value(at, delimiter, kind == CELL_BARE_LIST);
}

bool take_cell(cell_reader *cells, cell_kind kind, const char **cell, problem *why) {
    char *start = cells->rest;
    *cell = "";
    if (!start)
        return true;
    char *end = end_of_cell(start, cells->delimiter, kind);
    if (!end)
        return fail(why, "a bracket or a quote in '%.80s' is not closed on its line", start);
    cells->rest = *end ? end + 1 : NULL;
    *end = '\0';
    *cell = unquote(trim(start));
    return true;
}
