/* Takes results in parts of any order, and saves or prints them once all are there. */
#ifndef TOOLS_RUN_SINK_H
#define TOOLS_RUN_SINK_H

#include "common/output.h"
#include "common/request.h"
#include "common/results.h"
#include "run/box.h"

typedef struct {
    const request *asked;
    const char *folder; /* NULL: print */
    bool made_folder;
    output files[RJ_MAX_OUTPUTS]; /* in the folder; or nameless, for parts that wait for printing */
    int64_t starts[RJ_MAX_OUTPUTS]; /* of the data in each file */
    int64_t next;                   /* the element at which each file stands */
} sink;

/* Close the sink even if this fails. */
bool sink_open(sink *out, const request *asked, const char *folder, problem *why);
bool sink_write(sink *out, const grid *whole, const box *part, const results *found, problem *why);
bool sink_finish(sink *out, problem *why);
/* Discards what was not finished. Takes a sink of all zeros. */
void sink_close(sink *out);

#endif
