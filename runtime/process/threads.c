/* Chooses the default count of threads, and runs tasks on OpenMP's. */
#include "runtime/process/threads.h"

#ifdef _OPENMP

#include "runtime/process/quota.h"
#include "runtime/process/workers.h"

#include <omp.h>
#include <pthread.h>
#include <stdlib.h>

/* OpenMP ends the process when it cannot start a thread, so it never gets a wild count. */
enum { MAX_TEAM = 256 };

/* OpenMP counts cores and knows no quota. On 64 cores with a quota of 2, `replaced` is 64: while
 * OpenMP still says 64, the default is 2. Any other count was set by someone, and is kept. */
static struct {
    int32_t replaced; /* 0: none */
    int32_t quota;
} cap;

static void *ask_thread_count(void *count) {
    *(int32_t *)count = omp_get_max_threads();
    return NULL;
}

/* The count that OpenMP began with, or 0. Only a new thread is sure not to have changed it. */
static int32_t initial_thread_count(void) {
    int32_t count = 0;
    pthread_t thread;
    if (pthread_create(&thread, NULL, ask_thread_count, &count) == 0)
        pthread_join(thread, NULL);
    return count;
}

static void find_cap(void) {
    cap.quota = rj_cpu_quota();
    if (cap.quota == RJ_NO_QUOTA)
        return;
    const int32_t initial = initial_thread_count();
    const char *setting = getenv("OMP_NUM_THREADS");
    const bool is_chosen = setting && strtol(setting, NULL, 10) == initial;
    if (!is_chosen && initial > cap.quota)
        cap.replaced = initial;
}

void rj_threads_prepare(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_cap);
}

int32_t rj_default_threads(void) {
    rj_threads_prepare();
    const int32_t count = omp_get_max_threads();
    return count == cap.replaced ? cap.quota : count;
}

/* A call is late if it took longer than this thread would have taken alone. One late call may be a
 * worker waking up. After LATE_CALLS in a row, work that is shorter than the last delay stays on
 * this thread for PATIENCE times that delay, so that trying the workers again costs little. */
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

static void run_team(int64_t count, rj_task task, void *work) {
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

void rj_default_parallel_for(void *user, int64_t count, rj_task task, void *work) {
    (void)user;
    if (rj_workers_claim()) {
        run_team(count, task, work);
        return;
    }
    /* A team inside another gets new threads, and never calls on the idle workers. */
#pragma omp parallel num_threads(1)
    run_team(count, task, work);
}

#else

void rj_threads_prepare(void) {
}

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

#endif
