/* Opens and maps files, and maps fresh memory. */
#include "common/mapping.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static bool map_pages(size_t size, int protection, int flags, int file, mapping *map) {
    void *data = size ? mmap(NULL, size, protection, flags, file, 0) : NULL;
    TRY(data != MAP_FAILED);
    *map = (mapping){data, size};
    return true;
}

static bool check_regular(int file, struct stat *status, problem *why) {
    if (fstat(file, status) != 0)
        return fail(why, "%s", strerror(errno));
    return S_ISREG(status->st_mode) ||
           fail(why, "it is a %s, not a file",
                S_ISDIR(status->st_mode) ? "folder" : "pipe or a device");
}

bool open_regular_file(const char *path, int *file, struct stat *status, problem *why) {
    if (strcmp(path, "-") == 0)
        return fail(why, "standard input cannot be read; save it to a file first, or write ./- for "
                         "a file of that name");
    *file = open(path, O_RDONLY | O_NONBLOCK); /* a pipe would wait for a writer */
    if (*file < 0)
        return fail(why, "%s", strerror(errno));
    if (check_regular(*file, status, why))
        return true;
    close(*file);
    return false;
}

bool map_file(const char *path, mapping *map, problem *why) {
    int file = -1;
    struct stat status;
    TRY(open_regular_file(path, &file, &status, why));
    const bool ok = map_pages(status.st_size, PROT_READ, MAP_PRIVATE, file, map) ||
                    fail(why, "%s", strerror(errno));
    close(file);
    return ok;
}

bool reserve_memory(size_t size, mapping *map, problem *why) {
    enum { HUGE_PAGES_FROM = 4 << 20 }; /* as NumPy has it */
    if (map->data && size <= map->size)
        return true;
    unmap(map);
    if (!map_pages(size ? size : 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, map))
        return fail(why, "no memory for %zu bytes", size);
    if (size >= HUGE_PAGES_FROM)
        madvise(map->data, size, MADV_HUGEPAGE);
    return true;
}

void unmap(mapping *map) {
    if (map->data)
        munmap(map->data, map->size);
    *map = (mapping){0};
}
