/* Finds the process's control groups through /proc, and reads their CPU quotas. */
#include "runtime/process/quota.h"

#include "shape/base/arith.h"

#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* One group's quota */

typedef struct {
    int64_t first;
    int64_t second;
} numbers;

/* A number that is missing, or is the word "max", reads as 0. */
static numbers read_numbers(int folder, const char *name) {
    char text[64] = "";
    const int file = openat(folder, name, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return (numbers){0};
    const bool has_text = read(file, text, sizeof text - 1) > 0;
    close(file);
    char *rest;
    const int64_t first = strtoll(text, &rest, 10);
    return has_text ? (numbers){first, strtoll(rest, NULL, 10)} : (numbers){0};
}

static int64_t cores(int64_t quota, int64_t period) {
    return quota > 0 && period > 0 ? (quota - 1) / period + 1 : RJ_NO_QUOTA;
}

/* `group` is relative to the open folder `mount`. */
static int64_t own_quota(int mount, const char *group) {
    const int folder = openat(mount, *group ? group : ".", O_PATH | O_CLOEXEC);
    if (folder < 0)
        return RJ_NO_QUOTA;
    const numbers v2 = read_numbers(folder, "cpu.max");
    const numbers v1 = {read_numbers(folder, "cpu.cfs_quota_us").first,
                        read_numbers(folder, "cpu.cfs_period_us").first};
    close(folder);
    return rj_min(cores(v2.first, v2.second), cores(v1.first, v1.second));
}

/* Shortens `group` as it climbs. */
static int64_t quota_with_ancestors(const char *mount_point, char *group) {
    const int mount = open(mount_point, O_PATH | O_CLOEXEC);
    if (mount < 0)
        return RJ_NO_QUOTA;
    int64_t quota = own_quota(mount, "");
    for (char *slash; (slash = strrchr(group, '/')); *slash = '\0')
        quota = rj_min(quota, own_quota(mount, group + 1));
    close(mount);
    return quota;
}

/* Finding the groups */

static bool lists_cpu(char *controllers) {
    for (const char *name; (name = strsep(&controllers, ","));)
        if (strcmp(name, "cpu") == 0)
            return true;
    return false;
}

/* The kernel writes a space in a path as \040, and so for tabs, newlines and backslashes. */
static char *unescape(char *path) {
    char *end = path;
    for (const char *at = path; *at; end++) {
        const bool is_escape = *at == '\\' && strspn(at + 1, "01234567") >= 3;
        *end = is_escape ? (char)((at[1] - '0') * 64 + (at[2] - '0') * 8 + (at[3] - '0')) : *at;
        at += is_escape ? 4 : 1;
    }
    *end = '\0';
    return path;
}

/* What follows `root` in `group`, which is empty or starts with a slash. NULL if the group lies
 * elsewhere, or outside the process's cgroup namespace. */
static char *below(const char *root, char *group) {
    const size_t length = strcmp(root, "/") == 0 ? 0 : strlen(root);
    if (strncmp(group, root, length) != 0)
        return NULL;
    char *rest = group + length;
    const bool climbs = strcmp(rest, "/..") == 0 || strncmp(rest, "/../", 4) == 0;
    return (*rest == '\0' || *rest == '/') && !climbs ? rest : NULL;
}

/* A line of mountinfo reads "36 27 0:32 ROOT MOUNT_POINT rw ... - TYPE source OPTIONS", where ROOT
 * is the group that shows at the mount point: in a container, often the container's own. */
static int64_t quota_under_mount(char *line, const char *group, bool is_v2) {
    enum { ROOT = 3, MOUNT_POINT, HEAD_FIELDS };
    char *tail = strstr(line, " - ");
    if (!tail)
        return RJ_NO_QUOTA;
    tail += strlen(" - ");
    const char *type = strsep(&tail, " ");
    strsep(&tail, " ");
    if (strcmp(type, is_v2 ? "cgroup2" : "cgroup") != 0 || !(is_v2 || lists_cpu(tail)))
        return RJ_NO_QUOTA;

    char *head[HEAD_FIELDS];
    for (int i = 0; i < HEAD_FIELDS; i++)
        head[i] = strsep(&line, " ");
    char *copy = head[MOUNT_POINT] ? strdup(group) : NULL;
    char *rest = copy ? below(unescape(head[ROOT]), copy) : NULL;
    const int64_t quota =
        rest ? quota_with_ancestors(unescape(head[MOUNT_POINT]), rest) : RJ_NO_QUOTA;
    free(copy);
    return quota;
}

static bool next_line(FILE *file, char **line, size_t *capacity) {
    if (getline(line, capacity, file) <= 0)
        return false;
    (*line)[strcspn(*line, "\n")] = '\0';
    return true;
}

/* A line of /proc/self/cgroup reads "4:CONTROLLERS:GROUP". That of version 2 has no controllers. */
static int64_t quota_in_hierarchy(char *membership) {
    strsep(&membership, ":");
    char *controllers = strsep(&membership, ":");
    const char *group = membership;
    if (!group)
        return RJ_NO_QUOTA;
    const bool is_v2 = *controllers == '\0';
    FILE *mounts = is_v2 || lists_cpu(controllers) ? fopen("/proc/self/mountinfo", "re") : NULL;
    if (!mounts)
        return RJ_NO_QUOTA;
    int64_t quota = RJ_NO_QUOTA;
    char *line = NULL;
    for (size_t capacity = 0; next_line(mounts, &line, &capacity);)
        quota = rj_min(quota, quota_under_mount(line, group, is_v2));
    free(line);
    (void)fclose(mounts);
    return quota;
}

int32_t rj_cpu_quota(void) {
    FILE *memberships = fopen("/proc/self/cgroup", "re");
    if (!memberships)
        return RJ_NO_QUOTA;
    int64_t quota = RJ_NO_QUOTA;
    char *line = NULL;
    for (size_t capacity = 0; next_line(memberships, &line, &capacity);)
        quota = rj_min(quota, quota_in_hierarchy(line));
    free(line);
    (void)fclose(memberships);
    return (int32_t)quota;
}
