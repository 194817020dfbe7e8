/* Large runs of bytes: files, and fresh memory. */
#ifndef TOOLS_COMMON_MAPPING_H
#define TOOLS_COMMON_MAPPING_H

#include "common/problem.h"

#include <sys/stat.h>

typedef struct {
    char *data; /* page-aligned; NULL when there are no bytes */
    size_t size;
} mapping;

/* Both open the file read-only. The caller adds its name to a problem. */
bool open_regular_file(const char *path, int *file, struct stat *status, problem *why);
bool map_file(const char *path, mapping *map, problem *why);
/* Makes `map`, which is empty or from this call, hold at least `size` bytes and at least one. What
 * it held may be lost. */
bool reserve_memory(size_t size, mapping *map, problem *why);
/* Takes a mapping of all zeros, and leaves one. */
void unmap(mapping *map);

#endif
