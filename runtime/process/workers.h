/* OpenMP's idle workers across a fork. GCC's libgomp keeps them for each thread that has led a
 * team, and in a forked child it would wait for them for ever. */
#ifndef RJ_RUNTIME_PROCESS_WORKERS_H
#define RJ_RUNTIME_PROCESS_WORKERS_H

#include <stdbool.h>

/* Lets the calling thread's workers go, if the OpenMP library in use can do that. */
void rj_workers_before_fork(void);
void rj_workers_in_child(void);

/* Call it before leading a team. False if OpenMP may count on workers for this thread that a fork
 * has left behind. */
bool rj_workers_claim(void);

#endif
