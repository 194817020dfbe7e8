/* Reads a time type's name: a kind, and then perhaps a multiple of a unit in brackets. */
#include "shape/op/time_type.h"

#include "shape/base/error.h"

#include <string.h>

static bool is_unit(const char *at) {
    static const char *const units[] = {"Y]",  "M]",  "W]",  "D]",  "h]",  "m]", "s]",
                                        "ms]", "us]", "ns]", "ps]", "fs]", "as]"};
    if (at[0] != '[' || at[1] == '0')
        return false;
    at += 1 + strspn(at + 1, "0123456789");
    for (size_t i = 0; i < sizeof units / sizeof *units; i++)
        if (strcmp(at, units[i]) == 0)
            return true;
    return false;
}

static bool is_of_kind(const char *name, const char *kind) {
    const size_t length = strlen(kind);
    return strncmp(name, kind, length) == 0 && (!name[length] || is_unit(name + length));
}

rj_status rj_check_time_type(const char *name) {
    if (strnlen(name, RJ_TIME_TYPE_SIZE) < RJ_TIME_TYPE_SIZE &&
        (is_of_kind(name, "datetime64") || is_of_kind(name, "timedelta64")))
        return RJ_OK;
    return rj_fail(RJ_ERROR_ARGUMENT,
                   "time_type is '%.*s', but must be like datetime64[ns] or timedelta64[10s]",
                   RJ_TIME_TYPE_SIZE, name);
}
