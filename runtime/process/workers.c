/* Keeps OpenMP usable in a forked child, which has none of the threads that OpenMP remembers. */
#include "runtime/process/workers.h"

#ifdef _OPENMP

#include <dlfcn.h>
#include <link.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

/* omp_pause_resource_all, or NULL. It is not linked, for two reasons. PyTorch up to 2.6 brings a
 * libgomp that lacks it, with which redjit would not load. And where a process has two libgomps,
 * the linker may take it from the one that does not run our teams. */
static int (*dismiss_workers)(omp_pause_resource_t);

/* GOMP_parallel_start, or NULL: it enters a team, which lasts until another call ends it. */
static void (*enter_team)(void (*body)(void *), void *argument, unsigned threads);

/* In a forked child, the thread that OpenMP believes to have workers, or 0. There is at most one,
 * since a fork keeps only the thread that called it. */
static pid_t bereft_thread;

static _Thread_local bool has_led_a_team;
static _Thread_local bool forks_with_workers;

static struct link_map *library_of(const void *address) {
    Dl_info unused;
    void *library = NULL;
    dladdr1(address, &unused, &library, RTLD_DL_LINKMAP);
    return library;
}

static bool was_loaded_before_redjit(const struct link_map *library) {
    const struct link_map *own = library_of(&bereft_thread);
    while (library && library != own)
        library = library->l_next;
    return library != NULL;
}

/* The kernel's flag PF_FORKNOEXEC, in the seventh field after the program's name. */
static bool is_forked_child(void) {
    enum { FLAGS_FIELD = 7, FORKED_WITHOUT_EXEC = 0x40 };
    char line[256];
    FILE *file = fopen("/proc/self/stat", "re");
    if (!file)
        return false;
    line[fread(line, 1, sizeof line - 1, file)] = '\0';
    (void)fclose(file);
    const char *at = strrchr(line, ')');
    for (int field = 0; at && field < FLAGS_FIELD; field++)
        at = strchr(at + 1, ' ');
    return at && strtoul(at, NULL, 10) & FORKED_WITHOUT_EXEC;
}

/* At load time, since a fork handler must not wait for the dynamic linker's lock. */
__attribute__((constructor)) static void meet_openmp(void) {
    const struct link_map *openmp = library_of(__extension__(const void *) omp_get_thread_num);
    void *handle = openmp ? dlopen(openmp->l_name, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    if (handle) {
        dismiss_workers =
            __extension__(__typeof__(dismiss_workers)) dlsym(handle, "omp_pause_resource_all");
        enter_team = __extension__(__typeof__(enter_team)) dlsym(handle, "GOMP_parallel_start");
        dlclose(handle);
    }
    /* Another library may have led a team before a fork that came before our handlers. */
    if (was_loaded_before_redjit(openmp) && is_forked_child())
        bereft_thread = getpid();
}

static bool workers_are_lost(void) {
    return bereft_thread && bereft_thread == syscall(SYS_gettid);
}

bool rj_workers_claim(void) {
    has_led_a_team = true;
    return !workers_are_lost();
}

void rj_workers_before_fork(void) {
    forks_with_workers = !dismiss_workers || workers_are_lost();
    if (!forks_with_workers)
        dismiss_workers(omp_pause_soft);
}

void rj_workers_in_child(void) {
    bereft_thread = forks_with_workers ? getpid() : 0;
    /* Workers that redjit started must not hang OpenMP's other users. So this thread stays in a
     * team of one for good, inside which every team gets new threads. */
    if (forks_with_workers && has_led_a_team && enter_team)
        enter_team(NULL, NULL, 1);
}

#else

void rj_workers_before_fork(void) {
}

void rj_workers_in_child(void) {
}

bool rj_workers_claim(void) {
    return true;
}

#endif
