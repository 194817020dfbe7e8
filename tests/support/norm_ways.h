/* Runs a normalisation by each of the ways in. One run is held against the reference, and all
 * others must have its bits: at the other guard page, on threads, and in place. */
#ifndef RJ_TESTS_NORM_WAYS_H
#define RJ_TESTS_NORM_WAYS_H

#include "tests/support/sweep.h"

/* What the runs so far have really done, so that a test can tell that it reached its subject. */
typedef struct {
    int in_place;
    int on_threads;
    int in_place_on_threads;
    int in_chunks; /* threads left states in the scratch */
    int by_twins;
} norm_run_counts;

extern norm_run_counts norm_runs;

/* On the trial's data, with the case's kernel. */
bool norm_verify(sweep_case *c);
/* The same, for a case that sweep_prepare opened. The twin and rj_run run too. */
bool norm_verify_policy(sweep_case *c, const rj_kernel *twin);

/* These verify a request on as many kinds of data as its size allows. */
bool norm_by_kernel(sweep_case *c, const test_request *request);
bool norm_by_policy(sweep_case *c, const test_request *request);
bool norm_by_any_way(sweep_case *c, test_request *request);

#endif
