/* Times several calls in turns, so that a noisy machine treats them alike. */
#ifndef TOOLS_BENCH_TIMING_RACE_H
#define TOOLS_BENCH_TIMING_RACE_H

#include <stdint.h>

typedef struct {
    void (*call)(const void *job);
    const void *job;
    double *best; /* lowered to the least seconds a call took; contenders may share one */
    int warm_ups; /* untimed calls before each turn; short calls get one in any case */
    int64_t batch;
} contender;

double seconds_now(void);
/* Runs for about `seconds`, but at least a few rounds. */
void race(contender *contenders, int count, double seconds);

#endif
