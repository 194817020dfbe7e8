/* Runs a request by each of the ways in. One run is held against the reference, and all others must
 * have its bits: at the other guard page, on threads, and in place if it can. */
#ifndef RJ_TESTS_WAYS_H
#define RJ_TESTS_WAYS_H

#include "tests/support/sweep.h"

/* What the runs so far have really done, so that a test can tell that it reached its subject. */
typedef struct {
    int in_place;
    int on_threads;
    int in_place_on_threads;
    int in_chunks; /* threads left states or keys in the scratch */
    int by_twins;
} way_counts;

extern way_counts ways_run;

/* On the trial's data, with the case's kernel. */
bool verify_all_ways(sweep_case *c);
/* The same, for a case that sweep_prepare opened. The twin and rj_run run too. */
bool verify_policy_ways(sweep_case *c, const rj_kernel *twin);

/* These verify a request on as many kinds of data as its size allows. */
bool try_by_kernel(sweep_case *c, const test_request *request);
bool try_by_policy(sweep_case *c, const test_request *request);
bool try_any_way(sweep_case *c, test_request *request);

#endif
