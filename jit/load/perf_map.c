/* Opens the map safely, appends to it, and copies it for a forked child. */
#include "jit/load/perf_map.h"

#include "jit/load/object.h"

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

void rj_perf_map_add(const char *object, const unsigned char *code) {
    const int map = open_map();
    if (map < 0)
        return;
    is_begun = true;
    for (rj_object_function function = {0}; rj_object_next_function(object, &function);)
        (void)dprintf(map, "%" PRIxPTR " %zx %s\n", (uintptr_t)(code + function.offset),
                      function.size, function.name);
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
