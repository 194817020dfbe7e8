/* Runs the contenders in batches, round after round, and keeps the best time of each. */
#include "bench/timing/race.h"

#include <math.h>
#include <time.h>

/* Long enough to hide the clock's cost, short enough for some batches to dodge every interrupt. */
static const double BATCH_SECONDS = 200e-6;
enum { LEAST_ROUNDS = 5 };

double seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static void take_turn(contender *runner) {
    const int64_t batch = runner->batch;
    for (int i = 0; i < runner->warm_ups + (batch > 1); i++)
        runner->call(runner->job); /* the caches are as the last contender left them */
    const double start = seconds_now();
    for (int64_t i = 0; i < batch; i++)
        runner->call(runner->job);
    const double elapsed = seconds_now() - start;
    if (elapsed < BATCH_SECONDS / 2)
        runner->batch = (int64_t)((double)batch * BATCH_SECONDS / fmax(elapsed, 1e-7));
    if (elapsed > 0)
        *runner->best = fmin(*runner->best, elapsed / (double)batch);
}

void race(contender *contenders, int count, double seconds) {
    for (int i = 0; i < count; i++) {
        contenders[i].batch = 1;
        *contenders[i].best = INFINITY;
    }
    const double end = seconds_now() + seconds;
    for (int round = 0; round < LEAST_ROUNDS || seconds_now() < end; round++)
        for (int i = 0; i < count; i++)
            take_turn(&contenders[i]);
}
