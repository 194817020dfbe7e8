/* A FILE whose writes grow a block of memory. */
#include "shape/base/memstream.h"

#include <stdlib.h>
#include <string.h>

static ssize_t append(void *opaque, const char *bytes, size_t count) {
    rj_memstream *memstream = opaque;
    char *grown = realloc(memstream->data, memstream->size + count + 1);
    if (!grown)
        return 0;
    memcpy(grown + memstream->size, bytes, count);
    memstream->data = grown;
    memstream->size += count;
    grown[memstream->size] = '\0';
    return (ssize_t)count;
}

bool rj_memstream_open(rj_memstream *memstream) {
    *memstream = (rj_memstream){
        .out = fopencookie(memstream, "w", (cookie_io_functions_t){.write = append})};
    return memstream->out;
}

bool rj_memstream_close(rj_memstream *memstream, char **data, size_t *size) {
    const bool was_whole = !ferror(memstream->out);
    if (fclose(memstream->out) != 0 || !was_whole || !memstream->data) {
        free(memstream->data);
        return false;
    }
    *data = memstream->data;
    *size = memstream->size;
    return true;
}

void rj_memstream_discard(rj_memstream *memstream) {
    (void)fclose(memstream->out);
    free(memstream->data);
}
