/* Opens the map safely, appends to it, and copies it for a forked child. */
#include "jit/llvm/perf_map.h"

#include "jit/llvm/object.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static atomic_bool is_begun;

/* The parent's map, during a fork. */
static int inherited = -1;
static off_t inherited_size;

bool rj_perf_map_is_wanted(void) {
    const char *value = secure_getenv("REDJIT_PERF_MAP");
    return value && strcmp(value, "1") == 0;
}

/* Anyone may have put a link or a pipe at this well-known path, so only a plain file of our own
 * will do. Other compilers in the process may share it, so it is only ever appended to. It is
 * opened for each use, since a daemon closes descriptors that it does not know. */
static int open_map(void) {
    char path[32];
    (void)snprintf(path, sizeof path, "/tmp/perf-%d.map", (int)getpid());
    const int map = open(path, O_RDWR | O_CREAT | O_APPEND | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC,
                         S_IRUSR | S_IWUSR);
    if (map < 0)
        return -1;
    struct stat file;
    if (fstat(map, &file) == 0 && S_ISREG(file.st_mode) && file.st_uid == geteuid() &&
        file.st_nlink == 1)
        return map;
    close(map);
    return -1;
}

static size_t offset_of(const char *object, const char *symbol) {
    rj_object_function function = {0};
    while (rj_object_next_function(object, &function))
        if (strcmp(function.name, symbol) == 0)
            break;
    return function.offset;
}

/* A symbol is <kernel>.<number><entry>. The number serves only the linker. */
static void add_function(int map, const rj_object_function *function, uintptr_t code) {
    const size_t kernel_length = strcspn(function->name, ".");
    const char *entry = function->name + kernel_length;
    if (*entry)
        entry += 1 + strspn(entry + 1, "0123456789abcdef");
    (void)dprintf(map, "%" PRIxPTR " %zx %.*s%s\n", code + function->offset, function->size,
                  (int)kernel_length, function->name, entry);
}

void rj_perf_map_add(const char *object, const char *symbol, uintptr_t address) {
    const int map = open_map();
    if (map < 0)
        return;
    is_begun = true;
    const uintptr_t code = address - offset_of(object, symbol);
    for (rj_object_function function = {0}; rj_object_next_function(object, &function);)
        add_function(map, &function, code);
    close(map);
}

void rj_perf_map_before_fork(void) {
    inherited = is_begun ? open_map() : -1;
    if (inherited >= 0)
        inherited_size = lseek(inherited, 0, SEEK_END);
}

/* Only what was there at the fork: the parent goes on writing. */
static void copy_inherited(void) {
    const int map = open_map();
    if (map < 0)
        return;
    char piece[4096];
    for (off_t done = 0; done < inherited_size;) {
        const size_t left = (size_t)(inherited_size - done);
        const ssize_t size =
            pread(inherited, piece, left < sizeof piece ? left : sizeof piece, done);
        if (size <= 0 || write(map, piece, (size_t)size) != size)
            break;
        done += size;
    }
    close(map);
}

void rj_perf_map_after_fork(bool in_child) {
    if (inherited < 0)
        return;
    if (in_child)
        copy_inherited();
    close(inherited);
}
