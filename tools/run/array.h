/* An array from a .npy file, ready for a kernel: aligned, and in the host's byte order. */
#ifndef TOOLS_RUN_ARRAY_H
#define TOOLS_RUN_ARRAY_H

#include "common/mapping.h"
#include "run/npy.h"

typedef struct {
    npy_header header;
    const void *data;
    mapping file;
    mapping copy; /* only if the file's own bytes will not do */
} array;

/* `stated` is the type that the user gave, if any. Close the array even if this fails. */
bool array_open(array *opened, const char *path, rj_dtype stated, problem *why);
void array_close(array *opened);

#endif
