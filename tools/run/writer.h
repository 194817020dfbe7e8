/* Takes results in parts of any order, and saves or prints them once all are there. */
#ifndef TOOLS_RUN_WRITER_H
#define TOOLS_RUN_WRITER_H

#include "common/output.h"
#include "common/request.h"
#include "common/results.h"
#include "run/npy.h"
#include "run/view.h"

typedef struct {
    const request *asked;
    npy_type types[RJ_MAX_OUTPUTS];
    const char *folder; /* NULL: print */
    bool made_folder;
    output files[RJ_MAX_OUTPUTS];   /* in the folder, or temporary files to print from */
    int64_t starts[RJ_MAX_OUTPUTS]; /* of the data in each file */
    int64_t next[RJ_MAX_OUTPUTS];   /* the element at which each file stands */
} writer;

/* Close the writer even if this fails. */
bool writer_open(writer *out, const request *asked, const npy_type *of_data, const char *folder,
                 problem *why);
/* `found` has the results of that box of the view. */
bool writer_add(writer *out, const view *seen, const box *part, const results *found, problem *why);
bool writer_finish(writer *out, problem *why);
/* Discards what was not finished. Takes a writer of all zeros. */
void writer_close(writer *out);

#endif
