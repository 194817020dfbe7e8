/* The default source of threads: OpenMP, or the caller's own thread in a build without it. */
#ifndef RJ_RUNTIME_PROCESS_THREADS_H
#define RJ_RUNTIME_PROCESS_THREADS_H

#include "redjit.h"

/* Reads the CPU quota, once. That allocates, so a context does it ahead of any run. */
void rj_threads_prepare(void);

/* An rj_parallel_for with a thread for each task. */
void rj_default_parallel_for(void *user, int64_t count, rj_task task, void *work);

/* Whether this thread has just been waiting for its workers for longer than work of `cycles` takes,
 * as it does when other programs hold their cores. */
bool rj_workers_are_late(double cycles);

#endif
