/* Races the candidates. The best of many noisy times is too good, so the winner then races the
 * search's choice once more, and only that race counts. */
#include "bench/timing/regret.h"

#include "bench/timing/race.h"

#include <math.h>
#include <stdlib.h>

enum { MAX_FINALISTS = 8 };

typedef struct {
    kernel_job job;
    double time;
} entrant;

static void race_entrants(entrant *entrants, int count, double seconds) {
    contender contenders[MAX_FINALISTS + 1];
    for (int i = 0; i < count; i++)
        contenders[i] = (contender){call_kernel, &entrants[i].job, .best = &entrants[i].time};
    race(contenders, count, seconds);
}

static int by_time(const void *left, const void *right) {
    const double x = ((const entrant *)left)->time;
    const double y = ((const entrant *)right)->time;
    return (x > y) - (x < y);
}

/* Checks and times each other candidate in turn, and keeps the fastest few. */
static bool find_finalists(const kernel_job *chosen, entrant *finalists, int *count, problem *why) {
    kernel_job job = *chosen;
    job.kernel = NULL;
    for (job.options.candidate = 0; candidate_exists(&job); job.options.candidate++) {
        if (job.options.candidate == chosen->options.candidate)
            continue;
        entrant *next = &finalists[(*count)++];
        next->job = job;
        TRY(compile_and_check(&next->job, &(double){0}, why) ||
            fail_in(why, "candidate %d", job.options.candidate));
        race_entrants(next, 1, 0);
        qsort(finalists, (size_t)*count, sizeof *finalists, by_time);
        if (*count > MAX_FINALISTS)
            rj_kernel_release(finalists[--*count].job.kernel);
    }
    return true;
}

bool find_regret(const kernel_job *chosen, double seconds, double *over_best, double *best,
                 problem *why) {
    entrant finalists[MAX_FINALISTS + 1];
    int count = 0;
    const bool ok = find_finalists(chosen, finalists, &count, why);
    *over_best = *best = NAN;
    if (ok && count > 0) {
        race_entrants(finalists, count, seconds);
        qsort(finalists, (size_t)count, sizeof *finalists, by_time);
        entrant pair[] = {{.job = *chosen}, finalists[0]};
        race_entrants(pair, 2, seconds);
        const entrant *winner = &pair[pair[1].time < pair[0].time];
        *over_best = pair[0].time / winner->time;
        *best = winner->job.options.candidate;
    }
    for (int i = 0; i < count; i++)
        rj_kernel_release(finalists[i].job.kernel);
    return ok;
}
