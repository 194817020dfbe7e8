/* A run's figures, written row by row as a table or as JSON. */
#ifndef TOOLS_BENCH_REPORT_REPORT_H
#define TOOLS_BENCH_REPORT_REPORT_H

#include "bench/report/figures.h"

typedef struct {
    FILE *out;
    const method *how;
    const workload_list *list;
} report;

typedef struct {
    const workload *work;
    const char *arguments;
    const char *error; /* if set, there is no form and there are no figures */
    const char *form;
    const double *figures;
} report_row;

typedef struct {
    void (*begin)(const report *to);
    void (*row)(const report *to, const report_row *row);
    void (*end)(const report *to, const summary *summaries, int count);
} report_format;

extern const report_format table_format;
extern const report_format json_format;

#endif
