/* Words a problem, from a format or from the last error of the library. */
#include "common/problem.h"

#include <stdarg.h>
#include <stdio.h>

bool fail(problem *why, const char *format, ...) {
    va_list values;
    va_start(values, format);
    vsnprintf(why->text, sizeof why->text, format, values);
    va_end(values);
    return false;
}

bool fail_in(problem *why, const char *format, ...) {
    const problem cause = *why;
    char place[sizeof cause.text / 2];
    va_list values;
    va_start(values, format);
    vsnprintf(place, sizeof place, format, values);
    va_end(values);
    return fail(why, "%s: %s", place, cause.text);
}

bool succeeded(rj_status status, problem *why) {
    return status == RJ_OK || fail(why, "%s", rj_last_error());
}
