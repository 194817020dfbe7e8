#include "runtime/threads.h"

#ifdef _OPENMP

#include <omp.h>

/* OpenMP ends the process when it cannot start a thread, so it never gets a wild count. */
enum { MAX_TEAM = 256 };

int32_t rj_default_threads(void) {
    return omp_get_max_threads();
}

/* One late call is a worker waking up. After two, small work stays here for a few times the wait,
 * so that trying again costs little. */
enum { LATE_CALLS = 2, PATIENCE = 8 };

static _Thread_local struct {
    int calls; /* in a row */
    double seconds;
    double until;
} late;

bool rj_workers_are_late(double cycles) {
    const double cycles_per_second = 3e9;
    return late.calls >= LATE_CALLS && cycles < late.seconds * cycles_per_second &&
           omp_get_wtime() < late.until;
}

void rj_default_parallel_for(void *user, int64_t count, rj_task task, void *work) {
    (void)user;
    double alone = 0; /* what one thread would have taken, judged by this one's share */
    const double start = omp_get_wtime();
#pragma omp parallel num_threads(count < MAX_TEAM ? (int)count : MAX_TEAM)
    {
        const double own_start = omp_get_thread_num() == 0 ? omp_get_wtime() : 0;
        for (int64_t index = omp_get_thread_num(); index < count; index += omp_get_num_threads())
            task(work, index);
        if (omp_get_thread_num() == 0)
            alone = (omp_get_wtime() - own_start) * omp_get_num_threads();
    }
    const double end = omp_get_wtime();
    late.seconds = end - start - alone;
    late.calls = late.seconds <= 0 ? 0 : late.calls + (late.calls < LATE_CALLS);
    late.until = end + PATIENCE * late.seconds;
}

void rj_dismiss_workers(void) {
    omp_pause_resource_all(omp_pause_soft);
}

#else

int32_t rj_default_threads(void) {
    return 1;
}

bool rj_workers_are_late(double cycles) {
    (void)cycles;
    return false;
}

void rj_default_parallel_for(void *user, int64_t count, rj_task task, void *work) {
    (void)user;
    for (int64_t index = 0; index < count; index++)
        task(work, index);
}

void rj_dismiss_workers(void) {
}

#endif
