/* Makes fork wait for a moment at which the child inherits no held lock and no half-done work. */
#ifndef RJ_RUNTIME_PROCESS_FORK_H
#define RJ_RUNTIME_PROCESS_FORK_H

#include "redjit.h"

#include <pthread.h>
#include <sys/queue.h>

/* Any number of threads may be inside the gate, and a fork waits until none is. It surrounds the
 * use of LLVM and every wait for a compile. Enter it neither twice nor with an rj_lock held. */
void rj_gate_enter(void);
void rj_gate_leave(void);

/* A mutex that a fork takes too, so that it may be used outside the gate. */
typedef struct rj_lock {
    pthread_mutex_t mutex;
    LIST_ENTRY(rj_lock) link;
} rj_lock;

rj_status rj_lock_init(rj_lock *lock);
void rj_lock_destroy(rj_lock *lock);

#endif
