/* Opens the folder if it can be trusted, and loads and stores its files. */
#include "runtime/folder/folder.h"

#include "runtime/folder/bound.h"
#include "runtime/folder/maker.h"
#include "shape/base/error.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

rj_status rj_folder_create(const char *path, size_t max_bytes, rj_folder **folder) {
    *folder = NULL;
    rj_maker maker;
    char here[PATH_MAX] = ""; /* the process may change its working folder later */
    if (!path || !*path || !rj_maker_find(&maker) || (*path != '/' && !getcwd(here, sizeof here)))
        return RJ_OK;
    const size_t size = strlen(here) + strlen(path) + sizeof "/";
    rj_folder *made = malloc(sizeof *made + size);
    if (!made)
        return rj_fail(RJ_ERROR_MEMORY, "no memory for the kernel folder's path");
    made->maker = rj_digest_of_maker(&maker);
    made->max_bytes = max_bytes;
    (void)snprintf(made->path, size, "%s%s%s", here, *here ? "/" : "", path);
    *folder = made;
    return RJ_OK;
}

/* Whoever can write here can make us run any code. The check is of what was opened, so a path that
 * changes meanwhile does no harm. Gives -1 for what is not ours alone. */
static int open_own(int parent, const char *path, int flags, mode_t type) {
    const int opened = openat(parent, path, flags | O_NONBLOCK | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (opened < 0)
        return -1;
    struct stat status;
    if (fstat(opened, &status) == 0 && (status.st_mode & S_IFMT) == type &&
        status.st_uid == geteuid() && !(status.st_mode & (S_IWGRP | S_IWOTH)))
        return opened;
    close(opened);
    errno = EPERM;
    return -1;
}

static int open_folder(const rj_folder *folder) {
    return open_own(AT_FDCWD, folder->path, O_RDONLY | O_DIRECTORY, S_IFDIR);
}

static int open_file(int folder, const char *name, int flags) {
    return open_own(folder, name, flags | O_NOFOLLOW, S_IFREG);
}

bool rj_folder_load(const rj_folder *folder, const rj_key *key, rj_image *image) {
    const rj_digest digest = rj_digest_of_key(folder->maker, key);
    const int opened = open_folder(folder);
    if (opened < 0)
        return false;
    const int file = open_file(opened, rj_file_name_of(digest).text, O_RDONLY);
    close(opened);
    if (file < 0)
        return false;
    const bool is_read = rj_file_read(file, digest, image);
    if (is_read)
        futimens(file, NULL); /* the least recently used go first */
    close(file);
    return is_read;
}

static void make_with_parents(const char *path) {
    char part[PATH_MAX];
    if (snprintf(part, sizeof part, "%s/", path) >= (int)sizeof part)
        return;
    for (char *slash = part; (slash = strchr(slash + 1, '/'));) {
        *slash = 0;
        mkdir(part, S_IRWXU);
        *slash = '/';
    }
}

/* A reader sees the whole file or none. After a power cut it may see less, which the checksum
 * catches, so there is no wait for the disk. */
static bool write_and_rename(int folder, rj_digest digest, const rj_image *image) {
    const rj_file_name name = rj_file_name_of(digest);
    char draft[sizeof name.text + 32];
    struct timespec now; /* containers that share a folder may have the same thread ids */
    clock_gettime(CLOCK_REALTIME, &now);
    (void)snprintf(draft, sizeof draft, "%s.%d.%ld", name.text, (int)syscall(SYS_gettid),
                   now.tv_nsec);
    const int file = open_file(folder, draft, O_WRONLY | O_CREAT | O_EXCL);
    const bool is_written = file >= 0 && rj_file_write(file, digest, image);
    const bool is_closed = file >= 0 && close(file) == 0;
    if (is_written && is_closed && renameat(folder, draft, folder, name.text) == 0)
        return true;
    unlinkat(folder, draft, 0);
    return false;
}

void rj_folder_store(const rj_folder *folder, const rj_key *key, const rj_image *image) {
    const size_t size = RJ_FILE_HEAD_SIZE + image->size;
    if (!rj_bound_admits(size, folder->max_bytes))
        return;
    int opened = open_folder(folder);
    if (opened < 0 && errno == ENOENT) {
        make_with_parents(folder->path);
        opened = open_folder(folder);
    }
    if (opened < 0)
        return;
    if (write_and_rename(opened, rj_digest_of_key(folder->maker, key), image)) {
        const int ledger = open_file(opened, RJ_LEDGER_NAME, O_WRONLY | O_CREAT | O_APPEND);
        rj_bound_keep(opened, ledger, size, folder->max_bytes);
        if (ledger >= 0)
            close(ledger);
    }
    close(opened);
}
