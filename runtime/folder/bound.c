/* Keeps the ledger, and removes the oldest files when it is full. */
#include "runtime/folder/bound.h"

#include "runtime/folder/file.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

enum { BLOCK = 4096, NAME_SIZE = 80 };

static size_t blocks_of(size_t size) {
    return (size + BLOCK - 1) / BLOCK;
}

/* Growing a file beyond `ulimit -f` would kill the process. */
static bool may_grow_to(size_t size) {
    struct rlimit limit;
    return getrlimit(RLIMIT_FSIZE, &limit) == 0 && size <= limit.rlim_cur;
}

bool rj_bound_admits(size_t size, size_t max_bytes) {
    return size <= RJ_MAX_FILE_SIZE && blocks_of(size) <= max_bytes / BLOCK && may_grow_to(size);
}

typedef struct {
    struct timespec used;
    size_t blocks;
    char name[NAME_SIZE];
} entry;

typedef struct {
    entry *entries;
    size_t count;
    size_t room;
    size_t blocks;
} listing;

static bool add(listing *list, const char *name, const struct stat *status) {
    if (list->count == list->room) {
        list->room = 2 * list->room + 64;
        entry *grown = realloc(list->entries, list->room * sizeof *grown);
        if (!grown)
            return false;
        list->entries = grown;
    }
    entry *added = &list->entries[list->count++];
    *added = (entry){.used = status->st_mtim, .blocks = blocks_of((size_t)status->st_size)};
    memcpy(added->name, name, strlen(name) + 1);
    list->blocks += added->blocks;
    return true;
}

/* Drafts are listed too, so those of a killed process go in their turn. */
static bool list_files(int folder, listing *list) {
    const int again = openat(folder, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    DIR *stream = again < 0 ? NULL : fdopendir(again);
    if (!stream) {
        if (again >= 0)
            close(again);
        return false;
    }
    bool is_whole = true;
    struct stat status;
    for (const struct dirent *at; is_whole && (at = readdir(stream));)
        if (rj_is_file_name(at->d_name) && strlen(at->d_name) < NAME_SIZE &&
            fstatat(folder, at->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
            S_ISREG(status.st_mode))
            is_whole = add(list, at->d_name, &status);
    closedir(stream);
    return is_whole;
}

static int oldest_first(const void *a, const void *b) {
    const struct timespec x = ((const entry *)a)->used;
    const struct timespec y = ((const entry *)b)->used;
    if (x.tv_sec != y.tv_sec)
        return x.tv_sec < y.tv_sec ? -1 : 1;
    return (x.tv_nsec > y.tv_nsec) - (x.tv_nsec < y.tv_nsec);
}

/* It frees a quarter, so that the next listing is far off. */
static void remove_oldest(int folder, listing *list, size_t max_blocks) {
    if (list->blocks <= max_blocks)
        return;
    qsort(list->entries, list->count, sizeof *list->entries, oldest_first);
    for (size_t i = 0; i < list->count && list->blocks > max_blocks - max_blocks / 4; i++) {
        unlinkat(folder, list->entries[i].name, 0);
        list->blocks -= list->entries[i].blocks;
    }
}

static size_t length_of(int ledger) {
    struct stat status;
    return ledger >= 0 && fstat(ledger, &status) == 0 ? (size_t)status.st_size : 0;
}

/* An append is atomic, so no process loses another's. */
static bool append(int ledger, size_t blocks) {
    static const char zeros[RJ_MAX_FILE_SIZE / BLOCK];
    return may_grow_to(length_of(ledger) + blocks) &&
           write(ledger, zeros, blocks) == (ssize_t)blocks;
}

void rj_bound_keep(int folder, int ledger, size_t size, size_t max_bytes) {
    /* An empty ledger may be a new one in an old folder. */
    const bool is_entered = length_of(ledger) > 0 && append(ledger, blocks_of(size));
    const size_t before = length_of(ledger);
    if (is_entered && before <= max_bytes / BLOCK)
        return;
    listing list = {0};
    if (list_files(folder, &list)) {
        remove_oldest(folder, &list, max_bytes / BLOCK);
        /* What others added meanwhile may count twice, which only brings the next listing nearer.
         */
        const size_t after = length_of(ledger);
        const size_t length = list.blocks + (after > before ? after - before : 0);
        if (ledger >= 0 && may_grow_to(length))
            (void)!ftruncate(ledger, (off_t)length);
    }
    free(list.entries);
}
