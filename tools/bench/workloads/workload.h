/* Named requests to measure. */
#ifndef TOOLS_BENCH_WORKLOADS_WORKLOAD_H
#define TOOLS_BENCH_WORKLOADS_WORKLOAD_H

#include "bench/workloads/data.h"

enum { MAX_WORKLOADS = 10000 };

typedef struct {
    char name[64];  /* UTF-8 */
    request asked;  /* with no unknown */
    request stated; /* the same, or with the ? that were typed */
    data_kind data;
} workload;

typedef struct {
    workload *at; /* the owner frees it */
    int count;
} workload_list;

bool add_workload(workload_list *list, const char *name, const request *asked, data_kind data,
                  problem *why);
/* `asked` is `stated` with a number for each ?. The data are noise. */
bool add_flexible_workload(workload_list *list, const char *name, const request *stated,
                           const request *asked, problem *why);
/* Bytes of the inputs' spans and of the outputs. */
double bytes_moved(const request *asked);
/* Makes the data byte-swapped, but for copies and work in place, which take no such data. */
void swap_workloads(workload_list *list);
/* Those that can work in place then do. */
void put_workloads_in_place(workload_list *list);
/* As the arguments of jit-bench. */
void print_workload(FILE *out, const workload *work);
/* The same as text. The caller frees it. NULL: no memory. */
char *workload_arguments(const workload *work);
/* Keeps those whose name or arguments hold `text`, in any letter case. */
bool filter_workloads(workload_list *list, const char *text, problem *why);

#endif
