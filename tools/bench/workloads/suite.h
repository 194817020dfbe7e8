/* Suite files: a workload on each line. */
#ifndef TOOLS_BENCH_WORKLOADS_SUITE_H
#define TOOLS_BENCH_WORKLOADS_SUITE_H

#include "bench/workloads/workload.h"

/* Adds the workloads of a whole file's bytes. `dialect` is that flag's text, or NULL. */
bool suite_parse(const char *file, size_t size, const char *dialect, workload_list *list,
                 problem *why);

#endif
