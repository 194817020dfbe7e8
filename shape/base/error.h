/* How a call fails: it returns a status, and leaves a message for its own thread. */
#ifndef RJ_SHAPE_BASE_ERROR_H
#define RJ_SHAPE_BASE_ERROR_H

#include "redjit_shape.h"

/* Sets this thread's message and returns `status`. An argument may be rj_last_error(). */
rj_status rj_fail(rj_status status, const char *format, ...)
    __attribute__((format(printf, 2, 3), cold));

/* Returns from the calling function if `call` fails. */
#define RJ_TRY(call)                     \
    do {                                 \
        const rj_status tried_ = (call); \
        if (tried_ != RJ_OK)             \
            return tried_;               \
    } while (0)

#endif
