/* Whatever can fail returns false and says why in a problem. Only tool.c prints one and exits. */
#ifndef TOOLS_COMMON_PROBLEM_H
#define TOOLS_COMMON_PROBLEM_H

#include <redjit.h>

typedef struct {
    char text[1024];
} problem;

#define TRY(call)         \
    do {                  \
        if (!(call))      \
            return false; \
    } while (0)

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof(array)[0]))

/* Both return false. fail_in puts a place, such as a file's name, before the problem's text. */
bool fail(problem *why, const char *format, ...) __attribute__((format(printf, 2, 3)));
bool fail_in(problem *why, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Whether a call of the library succeeded. */
bool succeeded(rj_status status, problem *why);

#endif
