/* Keeps each thread's last error. */
#include "shape/base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { MESSAGE_BYTES = 1024 };

/* A process that loads both libredjit and libredjit_shape has two copies of this function, and the
 * dynamic linker picks one for all callers. rj_fail must write to that one's buffer, so `weak`
 * keeps the compiler from inlining the local copy. */
__attribute__((weak)) const char *rj_last_error(void) {
    static _Thread_local char last_error[MESSAGE_BYTES];
    return last_error;
}

rj_status rj_fail(rj_status status, const char *format, ...) {
    char message[MESSAGE_BYTES] = ""; /* a copy, since an argument may be the last error */
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    memcpy((char *)rj_last_error(), message, sizeof message);
    return status;
}
