/* Reads the name of a time type, and turns ticks since 1970 into Gregorian dates. */
#include "run/times.h"

#include "common/problem.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Holds ticks times any multiple of a unit, even weeks as days. */
__extension__ typedef __int128 wide;

enum { YEARS, MONTHS, WEEKS, DAYS, HOURS, MINUTES, SECONDS };

/* Each unit after the second is a thousandth of the one before. */
static const char *const unit_names[] = {"Y",  "M",  "W",  "D",  "h",  "m", "s",
                                         "ms", "us", "ns", "ps", "fs", "as"};

typedef struct {
    bool is_date;
    int unit; /* -1: it has none */
    long multiple;
} time_type;

static const char *after(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

static bool parse_unit(const char *text, time_type *type) {
    TRY(*text++ == '[');
    const size_t digits = strspn(text, "0123456789");
    type->multiple = digits ? strtol(text, NULL, 10) : 1;
    for (type->unit = 0; type->unit < COUNT_OF(unit_names); type->unit++) {
        const char *rest = after(text + digits, unit_names[type->unit]);
        if (rest && strcmp(rest, "]") == 0)
            return type->multiple >= 1 && type->multiple <= INT32_MAX;
    }
    return false;
}

static bool parse_time_type(const char *text, time_type *type) {
    static const char *const starts[] = {"M8", "datetime64", "m8", "timedelta64"};
    for (int i = 0; i < COUNT_OF(starts); i++) {
        const char *rest = after(text, starts[i]);
        *type = (time_type){.is_date = i < 2, .unit = -1, .multiple = 1};
        if (rest)
            return !*rest || parse_unit(rest, type);
    }
    return false;
}

bool find_time_type(const char *code, char name[RJ_TIME_TYPE_SIZE]) {
    time_type type;
    TRY(parse_time_type(code, &type));
    const char *kind = type.is_date ? "datetime64" : "timedelta64";
    if (type.unit < 0)
        snprintf(name, RJ_TIME_TYPE_SIZE, "%s", kind);
    else if (type.multiple == 1)
        snprintf(name, RJ_TIME_TYPE_SIZE, "%s[%s]", kind, unit_names[type.unit]);
    else
        snprintf(name, RJ_TIME_TYPE_SIZE, "%s[%d%s]", kind, (int)type.multiple,
                 unit_names[type.unit]);
    return true;
}

void time_type_code(const char *name, char code[RJ_TIME_TYPE_SIZE]) {
    snprintf(code, RJ_TIME_TYPE_SIZE, "%s%s", after(name, "datetime64") ? "M8" : "m8",
             name + strcspn(name, "["));
}

/* Divides `count`, rounding down, and gives what is left over. */
static int64_t split_off(wide *count, int64_t divisor) {
    const int64_t rest = (int64_t)((*count % divisor + divisor) % divisor);
    *count = (*count - rest) / divisor;
    return rest;
}

static void print_year(FILE *out, wide year) {
    const int64_t split = INT64_C(1000000000000000000);
    const int64_t high = (int64_t)(year / split);
    const int64_t low = (int64_t)(year % split);
    if (high)
        fprintf(out, "%" PRId64 "%018" PRId64, high, low < 0 ? -low : low);
    else
        fprintf(out, "%04" PRId64, low);
}

/* Takes as many whole spans from `days` as it holds, but at most `most`. */
static int64_t take_spans(int64_t *days, int64_t span, int64_t most) {
    const int64_t count = *days / span < most ? *days / span : most;
    *days -= count * span;
    return count;
}

/* Counts from 1 March 2000, so that a leap day is the last of its year, and of each span of years
 * that it makes longer than the others. */
static void print_date(FILE *out, wide days_since_1970) {
    enum { MARCH_2000 = 11017, YEAR = 365, FOUR_YEARS = 4 * YEAR + 1 };
    enum { CENTURY = 25 * FOUR_YEARS - 1, FOUR_CENTURIES = 4 * CENTURY + 1 };
    static const int month_lengths[] = {31, 30, 31, 30, 31, 31, 30, 31, 30, 31, 31, 29};
    wide cycles = days_since_1970 - MARCH_2000;
    int64_t day = split_off(&cycles, FOUR_CENTURIES);
    wide year = 2000 + 400 * cycles;
    year += 100 * take_spans(&day, CENTURY, 3);
    year += 4 * take_spans(&day, FOUR_YEARS, 24);
    year += take_spans(&day, YEAR, 3);
    int month = 0;
    while (day >= month_lengths[month])
        day -= month_lengths[month++];
    print_year(out, year + (month >= 10));
    fprintf(out, "-%02d-%02d", (month + 2) % 12 + 1, (int)day + 1);
}

static void print_date_and_time(FILE *out, int finest, wide count) {
    const int decimals = finest > SECONDS ? 3 * (finest - SECONDS) : 0;
    int64_t per_second = 1;
    for (int i = 0; i < decimals; i++)
        per_second *= 10;
    const int64_t fraction = split_off(&count, per_second);
    const int second = finest >= SECONDS ? (int)split_off(&count, 60) : 0;
    const int minute = finest >= MINUTES ? (int)split_off(&count, 60) : 0;
    const int hour = (int)split_off(&count, 24);
    print_date(out, count);
    fprintf(out, "T%02d", hour);
    if (finest >= MINUTES)
        fprintf(out, ":%02d", minute);
    if (finest >= SECONDS)
        fprintf(out, ":%02d", second);
    if (decimals)
        fprintf(out, ".%0*" PRId64, decimals, fraction);
}

static void print_moment(FILE *out, int finest, wide count) {
    if (finest == YEARS) {
        print_year(out, 1970 + count);
    } else if (finest == MONTHS) {
        const int month = (int)split_off(&count, 12);
        print_year(out, 1970 + count);
        fprintf(out, "-%02d", month + 1);
    } else if (finest == WEEKS || finest == DAYS) {
        print_date(out, finest == WEEKS ? 7 * count : count);
    } else {
        print_date_and_time(out, finest, count);
    }
}

void print_time(FILE *out, const char *name, int64_t ticks) {
    time_type type;
    if (ticks == INT64_MIN)
        fputs("NaT", out);
    else if (parse_time_type(name, &type) && type.is_date && type.unit >= 0)
        print_moment(out, type.unit, (wide)ticks * type.multiple);
    else
        fprintf(out, "%" PRId64, ticks);
}
