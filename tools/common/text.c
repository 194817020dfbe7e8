/* Parses numbers, sizes, lists and choices, and prints lists. */
#include "common/text.h"

#include <ctype.h>
#include <errno.h>
#include <float.h>
#include <inttypes.h>
#include <math.h>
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

bool parse_number(const char *text, rj_number *number, problem *why) {
    const bool is_negative = *skip_spaces(text) == '-';
    char *end;
    errno = 0;
    const int64_t bits = is_negative ? strtoll(text, &end, 10) : (int64_t)strtoull(text, &end, 10);
    if (end != text && errno == 0 && !*skip_spaces(end)) {
        *number = (rj_number){is_negative || bits >= 0 ? RJ_I64 : RJ_U64, .whole = bits};
        return true;
    }
    *number = (rj_number){.dtype = RJ_F64};
    return parse_real(text, &number->real, why);
}

/* 0 if the text is no unit. */
static int64_t bytes_in_unit(const char *unit) {
    static const char prefixes[] = "kmgt";
    const char *prefix = *unit ? strchr(prefixes, tolower((unsigned char)*unit)) : NULL;
    const char *rest = prefix ? unit + 1 : unit;
    const bool says_binary = prefix && tolower((unsigned char)*rest) == 'i';
    rest += says_binary;
    const bool says_bytes = tolower((unsigned char)*rest) == 'b';
    if (*skip_spaces(rest + says_bytes))
        return 0;
    int64_t bytes = 1;
    for (const char *p = prefixes; prefix && p <= prefix; p++)
        bytes *= says_bytes && !says_binary ? 1000 : 1024;
    return bytes;
}

bool parse_size(const char *text, int64_t *bytes, problem *why) {
    const char *digits = skip_spaces(text);
    char *end;
    const long double number = strtold(digits, &end); /* holds any int64_t exactly */
    const bool is_decimal = strspn(digits, "+.0123456789") == (size_t)(end - digits);
    const int64_t unit = bytes_in_unit(skip_spaces(end));
    const long double size = roundl(number * unit);
    /* A bare 1.000 may mean a thousand. */
    if (!is_decimal || (unit == 1 && strchr(digits, '.')) || size < 1 || size > INT64_MAX)
        return fail(why,
                    "'%.80s' is not a size from 1 byte to 2^63 - 1, such as 4096, 512k or 64MiB",
                    text);
    *bytes = (int64_t)size;
    return true;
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

bool parse_open_list(const char *text, rj_list *list, uint64_t *unknown, problem *why) {
    const char *at = skip_spaces(text);
    const char closer = *at == '(' ? ')' : *at == '[' ? ']' : '\0';
    if (closer)
        at = skip_spaces(at + 1);
    *list = (rj_list)RJ_EMPTY;
    while (*at != closer) {
        if (list->count == RJ_MAX_RANK)
            return fail(why, "'%.40s...' has more than %d entries", text, RJ_MAX_RANK);
        if (*at == '?' && unknown) {
            *unknown |= UINT64_C(1) << list->count;
            list->at[list->count++] = RJ_UNKNOWN;
            at++;
        } else if (!take_integer(&at, &list->at[list->count++])) {
            return refuse_list(text, why);
        }
        const char *next = skip_separator(at);
        /* Only a comma may trail, as in Python; and 1-3 is not two numbers. */
        if (*next == closer ? *skip_spaces(at) != ',' && *skip_spaces(at) != closer : next == at)
            return refuse_list(text, why);
        at = next;
    }
    return !closer || !*skip_spaces(at + 1) || refuse_list(text, why);
}

bool parse_list(const char *text, rj_list *list, problem *why) {
    return parse_open_list(text, list, NULL, why);
}

bool parse_quantiles(const char *text, rj_quantiles *q, problem *why) {
    const char *at = skip_spaces(text);
    const char closer = *at == '(' ? ')' : *at == '[' ? ']' : '\0';
    at = skip_spaces(at + (closer != '\0'));
    for (q->count = 0; *at != closer; at = skip_spaces(at + (*at == ','))) {
        char *end;
        if (q->count == RJ_MAX_OUTPUTS)
            return fail(why, "'%.40s...' has more than %d entries", text, RJ_MAX_OUTPUTS);
        q->at[q->count++] = strtod(at, &end);
        if (end == at || (*end != closer && *end != ',' && skip_spaces(end) == end))
            break;
        at = skip_spaces(end);
    }
    return (q->count > 0 && *at == closer && !(closer && *skip_spaces(at + 1))) ||
           fail(why, "'%.80s' is not a list of numbers, such as 0.1,0.5", text);
}

real_text show_real(double value) {
    real_text shown;
    snprintf(shown.text, sizeof shown.text, "%.*g", DBL_DIG, value);
    if (strtod(shown.text, NULL) != value)
        snprintf(shown.text, sizeof shown.text, "%.*g", DBL_DECIMAL_DIG, value);
    return shown;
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

bool has_unknown(const rj_list *list) {
    for (int i = 0; i < list->count; i++)
        if (list->at[i] == RJ_UNKNOWN)
            return true;
    return false;
}

void print_open_list(FILE *out, const rj_list *list, char separator) {
    if (!has_unknown(list)) {
        print_list(out, list, separator);
        return;
    }
    for (int i = 0; i < list->count; i++) {
        fputc(i > 0 ? separator : '\'', out);
        if (list->at[i] == RJ_UNKNOWN)
            fputc('?', out);
        else
            fprintf(out, "%" PRId64, list->at[i]);
    }
    fputc('\'', out);
}
