/* What a request computes in any dialect, as far as the reference needs to know. */
#ifndef TOOLS_BENCH_CHECK_MEANING_H
#define TOOLS_BENCH_CHECK_MEANING_H

#include "bench/check/reference.h"

typedef struct {
    request plain; /* with its statistics and its correction stated */
    slice kept;    /* where each output's slice starts */
    slice reduced;
} meaning;

/* Refuses a request that the reference cannot check. */
bool can_check(const request *asked, problem *why);
/* For any request but a copy. */
void find_meaning(const request *asked, meaning *found);

#endif
