#include "common/text.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const char *skip_spaces(const char *at) {
    while (isspace((unsigned char)*at))
        at++;
    return at;
}

static bool take_integer(const char **at, int64_t *value) {
    char *end;
    errno = 0;
    *value = strtoll(*at, &end, 10);
    const bool taken = end != *at && errno == 0;
    *at = end;
    return taken;
}

bool parse_integer(const char *text, int64_t least, int64_t most, int64_t *value, problem *why) {
    const char *at = text;
    if (!take_integer(&at, value) || *skip_spaces(at) || *value < least || *value > most)
        return fail(why, "'%.80s' is not a whole number from %" PRId64 " to %" PRId64, text, least,
                    most);
    return true;
}

bool parse_real(const char *text, double *value, problem *why) {
    char *end;
    *value = strtod(text, &end);
    return (end != text && !*skip_spaces(end)) || fail(why, "'%.80s' is not a number", text);
}

static const char *skip_separator(const char *at) {
    static const char *const separators[] = {",", "x", "×"};
    at = skip_spaces(at);
    for (int i = 0; i < COUNT_OF(separators); i++)
        if (strncasecmp(at, separators[i], strlen(separators[i])) == 0)
            return skip_spaces(at + strlen(separators[i]));
    return at;
}

static bool refuse_list(const char *text, problem *why) {
    return fail(why, "'%.80s' is not a list of 64-bit whole numbers such as 2,3 or 2x3", text);
}

bool parse_list(const char *text, rj_list *list, problem *why) {
    const char *at = skip_spaces(text);
    const char closer = *at == '(' ? ')' : *at == '[' ? ']' : '\0';
    if (closer)
        at = skip_spaces(at + 1);
    *list = (rj_list)RJ_EMPTY;
    while (*at != closer) {
        if (list->count == RJ_MAX_RANK)
            return fail(why, "'%.40s...' has more than %d entries", text, RJ_MAX_RANK);
        if (!take_integer(&at, &list->at[list->count++]))
            return refuse_list(text, why);
        const char *next = skip_separator(at);
        /* Only a comma may trail, as in Python; and 1-3 is not two numbers. */
        if (*next == closer ? *skip_spaces(at) != ',' && *skip_spaces(at) != closer : next == at)
            return refuse_list(text, why);
        at = next;
    }
    return !closer || !*skip_spaces(at + 1) || refuse_list(text, why);
}

bool parse_choice(const char *text, const char *const *names, int *choice, problem *why) {
    for (*choice = 0; names[*choice]; ++*choice)
        if (strcasecmp(text, names[*choice]) == 0)
            return true;
    fail(why, "unknown name '%.80s'; the choices are", text);
    for (int i = 0; names[i]; i++) {
        const problem start = *why;
        fail(why, "%s%s %s", start.text, i ? "," : "", names[i]);
    }
    return false;
}

void print_list(FILE *out, const rj_list *list, char separator) {
    if (list->count == 0)
        fputs("'()'", out);
    for (int i = 0; i < list->count; i++) {
        if (i > 0)
            fputc(separator, out);
        fprintf(out, "%" PRId64, list->at[i]);
    }
}
