/* A stream that prints into memory. open_memstream will not do: when glibc's cannot grow, it drops
 * the text and reports no error. */
#ifndef RJ_SHAPE_SINK_H
#define RJ_SHAPE_SINK_H

#include <stdbool.h>
#include <stdio.h>

typedef struct {
    FILE *out;
    char *data;
    size_t size;
} rj_sink;

/* False if there is no memory. The sink must not move until it is closed. */
bool rj_sink_open(rj_sink *sink);
/* Hands over all that was printed, in a block from malloc, with a 0 byte that `*size` leaves out.
 * If any of it was lost, gives false and sets nothing. */
bool rj_sink_close(rj_sink *sink, char **data, size_t *size);
void rj_sink_discard(rj_sink *sink);

#endif
