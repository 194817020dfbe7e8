/* A file that appears whole or not at all: it is written beside its place, then renamed. */
#ifndef TOOLS_COMMON_OUTPUT_H
#define TOOLS_COMMON_OUTPUT_H

#include "common/problem.h"

#include <stdio.h>

typedef struct {
    FILE *stream;
    char *path;  /* NULL: standard output */
    char *draft; /* NULL: written in place, as a device or a pipe must be */
} output;

/* A path that is NULL or "-" means standard output. Close the output even if this fails. */
bool output_open(output *out, const char *path, problem *why);
/* Reports any write that has failed so far. */
bool output_flush(output *out, problem *why);
/* No output takes its place until all are on the disk. */
bool output_commit(output *outs, int count, problem *why);
/* Discards what was not committed. Takes an output of all zeros. */
void output_close(output *out);

/* Fails with the reason in errno. NULL stands for standard output. */
bool cannot_write(const char *path, problem *why);

#endif
