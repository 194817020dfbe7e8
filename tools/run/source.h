/* One array in one or more .npy files. They are read, not mapped: a mapping takes address space and
 * resident memory without bound, and raises SIGBUS if its file shrinks. */
#ifndef TOOLS_RUN_SOURCE_H
#define TOOLS_RUN_SOURCE_H

#include "run/box.h"
#include "run/npy.h"

#include <sys/stat.h>

typedef struct {
    const char *path;
    npy_header header;
    struct stat status; /* when the header was read */
    int64_t start;      /* along the joined axis */
} source_file;

typedef struct {
    source_file *files;
    int file_count;
    npy_type type;
    rj_list shape; /* the first file's, until they are joined */
    int joined_axis;
} source;

/* Reads one file's header. A problem names the file. */
bool source_file_open(source_file *file, const char *path, problem *why);
/* Reads every header. `stated` is the type that the user gave, if any. Close it even on failure. */
bool source_open(source *input, const char *const *paths, int count, rj_dtype stated, problem *why);
/* Refuses a file that differs from the first in anything but its order and this axis's extent. */
bool source_join(source *input, int axis, problem *why);
/* Reads a box of the file's data, which `stored` describes, into `data`: dense, and in the file's
 * order of axes and of bytes. */
bool source_read(const source_file *file, const grid *stored, const box *piece, void *data,
                 problem *why);
void source_close(source *input);

#endif
