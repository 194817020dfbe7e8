/* Seeded random requests, which show how the shapes fare that nobody tuned for. */
#ifndef TOOLS_BENCH_WORKLOADS_SWEEP_H
#define TOOLS_BENCH_WORKLOADS_SWEEP_H

#include "bench/workloads/workload.h"

/* A longer sweep of the same seed starts with the same requests. */
bool sweep_make(int count, uint64_t seed, workload_list *list, problem *why);

#endif
