/* Named requests to measure. */
#ifndef TOOLS_BENCH_WORKLOAD_H
#define TOOLS_BENCH_WORKLOAD_H

#include "common/request.h"

enum { MAX_WORKLOADS = 10000 };

typedef struct {
    char name[64]; /* UTF-8 */
    request asked;
} workload;

typedef struct {
    workload *at; /* the owner frees it */
    int count;
} workload_list;

bool add_workload(workload_list *list, const char *name, const request *asked, problem *why);
/* The request as arguments. The caller frees it. NULL: no memory. */
char *workload_arguments(const workload *work);
/* Keeps those whose name or arguments hold `text`, in any letter case. */
bool filter_workloads(workload_list *list, const char *text, problem *why);

#endif
