/* Measures a list of workloads, and reports on each as it ends. */
#ifndef TOOLS_BENCH_SERIES_H
#define TOOLS_BENCH_SERIES_H

#include "bench/report/report.h"
#include "common/output.h"

/* A workload that fails is reported and the rest go on. The report is then committed all the
 * same, and the problem gives the first failure. */
bool run_series(const workload_list *list, const method *how, const report_format *format,
                output *out, problem *why);

#endif
