/* The default source of threads: OpenMP, or the caller's own thread in a build without it. */
#ifndef RJ_RUNTIME_THREADS_H
#define RJ_RUNTIME_THREADS_H

#include "redjit.h"

/* An rj_parallel_for with a thread for each task. */
void rj_default_parallel_for(void *user, int64_t count, rj_task task, void *work);

/* Whether this thread has just been waiting for its workers for longer than work of `cycles` takes,
 * as it does when other programs hold their cores. */
bool rj_workers_are_late(double cycles);

/* Lets the calling thread's idle workers go, since a forked child would wait for them for ever. */
void rj_dismiss_workers(void);

#endif
