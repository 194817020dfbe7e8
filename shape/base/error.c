#include "shape/base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { MESSAGE_BYTES = 1024 };

/* A process may hold this twice, in redjit and in redjit_shape. rj_fail writes to the buffer of the
 * copy that the dynamic linker gives to everyone, and `weak` keeps that call from being inlined. */
__attribute__((weak)) const char *rj_last_error(void) {
    static _Thread_local char last_error[MESSAGE_BYTES];
    return last_error;
}

rj_status rj_fail(rj_status status, const char *format, ...) {
    char message[MESSAGE_BYTES] = ""; /* apart from the last error, which may be an argument */
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    memcpy((char *)rj_last_error(), message, sizeof message);
    return status;
}
