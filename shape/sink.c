#include "shape/sink.h"

#include <stdlib.h>
#include <string.h>

static ssize_t append(void *opaque, const char *bytes, size_t count) {
    rj_sink *sink = opaque;
    char *grown = realloc(sink->data, sink->size + count + 1);
    if (!grown)
        return 0;
    memcpy(grown + sink->size, bytes, count);
    sink->data = grown;
    sink->size += count;
    grown[sink->size] = '\0';
    return (ssize_t)count;
}

bool rj_sink_open(rj_sink *sink) {
    *sink = (rj_sink){.out = fopencookie(sink, "w", (cookie_io_functions_t){.write = append})};
    return sink->out;
}

bool rj_sink_close(rj_sink *sink, char **data, size_t *size) {
    const bool was_whole = !ferror(sink->out);
    if (fclose(sink->out) != 0 || !was_whole || !sink->data) {
        free(sink->data);
        return false;
    }
    *data = sink->data;
    *size = sink->size;
    return true;
}

void rj_sink_discard(rj_sink *sink) {
    (void)fclose(sink->out);
    free(sink->data);
}
