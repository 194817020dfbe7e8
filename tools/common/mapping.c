#include "common/mapping.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static bool map_pages(size_t size, int protection, int flags, int file, mapping *map) {
    void *data = size ? mmap(NULL, size, protection, flags, file, 0) : NULL;
    TRY(data != MAP_FAILED);
    *map = (mapping){data, size};
    return true;
}

static bool map_open_file(int file, mapping *map, problem *why) {
    struct stat status;
    if (fstat(file, &status) != 0)
        return fail(why, "%s", strerror(errno));
    if (!S_ISREG(status.st_mode))
        return fail(why, "it is a %s, not a file",
                    S_ISDIR(status.st_mode) ? "folder" : "pipe or a device");
    return map_pages(status.st_size, PROT_READ, MAP_PRIVATE, file, map) ||
           fail(why, "%s", strerror(errno));
}

bool map_file(const char *path, mapping *map, problem *why) {
    const int file = open(path, O_RDONLY | O_NONBLOCK); /* a pipe would wait for a writer */
    if (file < 0)
        return fail(why, "%s", strerror(errno));
    const bool ok = map_open_file(file, map, why);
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
