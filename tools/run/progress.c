/* Draws and erases the line of progress. */
#include "run/progress.h"

#include <stdio.h>
#include <unistd.h>

void progress_add(progress *meter, int64_t amount) {
    meter->done += amount;
    if (meter->done >= meter->total) {
        progress_clear(meter);
        return;
    }
    const int percent = (int)(100.0 * meter->done / meter->total);
    if ((meter->width && percent == meter->percent) || !isatty(STDERR_FILENO))
        return;
    meter->percent = percent;
    meter->width = fprintf(stderr, "\rjit-run: %d%%", percent);
}

void progress_clear(progress *meter) {
    if (meter->width)
        fprintf(stderr, "\r%*s\r", meter->width, "");
    meter->width = 0;
}
