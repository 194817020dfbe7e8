/* The fork gate, and the handlers that take every lock before a fork and release them after it. */
#include "runtime/process/fork.h"

#include "jit/load/perf_map.h"
#include "runtime/process/workers.h"
#include "shape/base/error.h"

/* A waiting fork goes first, or compiles that keep coming could hold it off for ever. */
#define OPEN_GATE PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP

/* These are global, since a fork takes the whole process. They are locked in this order. */
static pthread_rwlock_t gate = OPEN_GATE;
static pthread_mutex_t list_mutex = PTHREAD_MUTEX_INITIALIZER;
static LIST_HEAD(, rj_lock) locks;

static bool watching;

static void before_fork(void) {
    rj_workers_before_fork();
    pthread_rwlock_wrlock(&gate);
    rj_perf_map_before_fork();
    pthread_mutex_lock(&list_mutex);
    for (rj_lock *lock = LIST_FIRST(&locks); lock; lock = LIST_NEXT(lock, link))
        pthread_mutex_lock(&lock->mutex);
}

static void after_fork(bool in_child) {
    for (rj_lock *lock = LIST_FIRST(&locks); lock; lock = LIST_NEXT(lock, link))
        pthread_mutex_unlock(&lock->mutex);
    pthread_mutex_unlock(&list_mutex);
    rj_perf_map_after_fork(in_child);
    pthread_rwlock_unlock(&gate);
}

static void after_fork_in_parent(void) {
    after_fork(false);
}

/* Unlocking the gate here only satisfies a race detector. The gate knows its holder by the parent's
 * thread id, and counts waiters that the child does not have, so it must be made afresh. */
static void after_fork_in_child(void) {
    after_fork(true);
    rj_workers_in_child();
    gate = (pthread_rwlock_t)OPEN_GATE;
}

/* At load time, since a fork that is under way would skip handlers added on first use. */
__attribute__((constructor)) static void watch_forks(void) {
    watching = pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child) == 0;
}

void rj_gate_enter(void) {
    pthread_rwlock_rdlock(&gate);
}

void rj_gate_leave(void) {
    pthread_rwlock_unlock(&gate);
}

rj_status rj_lock_init(rj_lock *lock) {
    if (!watching)
        return rj_fail(RJ_ERROR_MEMORY, "no memory for fork handlers when redjit was loaded");
    lock->mutex = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&list_mutex);
    LIST_INSERT_HEAD(&locks, lock, link);
    pthread_mutex_unlock(&list_mutex);
    return RJ_OK;
}

void rj_lock_destroy(rj_lock *lock) {
    pthread_mutex_lock(&list_mutex);
    LIST_REMOVE(lock, link);
    pthread_mutex_unlock(&list_mutex);
    pthread_mutex_destroy(&lock->mutex);
}
