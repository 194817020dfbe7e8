/* A line on standard error, if that is a terminal, that says how far the work is. */
#ifndef TOOLS_RUN_PROGRESS_H
#define TOOLS_RUN_PROGRESS_H

#include <stdint.h>

typedef struct {
    int64_t total;
    int64_t done;
    int percent;
    int width; /* of the line on the screen */
} progress;

/* The line goes once all is done, so work of one step shows none. */
void progress_add(progress *meter, int64_t amount);
void progress_clear(progress *meter);

#endif
