/* A FILE that prints into memory. open_memstream will not do: when glibc's cannot grow, it drops
 * the text and reports no error. */
#ifndef RJ_SHAPE_BASE_MEMSTREAM_H
#define RJ_SHAPE_BASE_MEMSTREAM_H

#include <stdbool.h>
#include <stdio.h>

typedef struct {
    FILE *out;
    char *data;
    size_t size;
} rj_memstream;

/* False if there is no memory. The memstream must not move until it is closed. */
bool rj_memstream_open(rj_memstream *memstream);
/* Hands over all that was printed, in a block from malloc, with a 0 byte that `*size` leaves out.
 * If any of it was lost, gives false and sets nothing. */
bool rj_memstream_close(rj_memstream *memstream, char **data, size_t *size);
void rj_memstream_discard(rj_memstream *memstream);

#endif
