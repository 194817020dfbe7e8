#include "runtime/threads.h"

#ifdef _OPENMP

#include <omp.h>

/* OpenMP ends the process when it cannot start a thread, so it never gets a wild count. */
enum { MAX_TEAM = 256 };

int32_t rj_default_threads(void) {
    return omp_get_max_threads();
}

void rj_default_parallel_for(void *user, int64_t count, rj_task task, void *work) {
    (void)user;
#pragma omp parallel num_threads(count < MAX_TEAM ? (int)count : MAX_TEAM)
    for (int64_t index = omp_get_thread_num(); index < count; index += omp_get_num_threads())
        task(work, index);
}

void rj_dismiss_workers(void) {
    omp_pause_resource_all(omp_pause_soft);
}

#else

int32_t rj_default_threads(void) {
    return 1;
}

void rj_default_parallel_for(void *user, int64_t count, rj_task task, void *work) {
    (void)user;
    for (int64_t index = 0; index < count; index++)
        task(work, index);
}

void rj_dismiss_workers(void) {
}

#endif
