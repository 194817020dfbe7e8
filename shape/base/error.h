#ifndef RJ_SHAPE_BASE_ERROR_H
#define RJ_SHAPE_BASE_ERROR_H

#include "redjit_shape.h"

/* Sets this thread's message and returns `status`. An argument may be rj_last_error(). */
rj_status rj_fail(rj_status status, const char *format, ...)
    __attribute__((format(printf, 2, 3), cold));

/* Refuses a public struct whose `size` field is not that of a header which this library knows.
 * No struct has grown yet; docs/api.md says what to do when one does. */
rj_status rj_check_size(const char *argument, size_t given, size_t expected);

#define RJ_TRY(call)                     \
    do {                                 \
        const rj_status tried_ = (call); \
        if (tried_ != RJ_OK)             \
            return tried_;               \
    } while (0)

#endif
