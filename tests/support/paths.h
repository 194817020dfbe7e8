/* Counts the code paths that a sweep's kernels have really taken, target by target. A path
 * that every call takes is read off the schedule. One that depends on the data gets a probe in the
 * kernel, so that it counts only if it ran. */
#ifndef RJ_TESTS_PATHS_H
#define RJ_TESTS_PATHS_H

#include "tests/support/request.h"

/* Kernels that are compiled from here until paths_end have probes. One thread only. */
void paths_begin(void);

/* Whether any block has been read again since paths_begin. */
bool paths_took_second_look(void);

/* Counts the paths of the request's kernel, which has run since paths_begin. */
void paths_end(const test_request *request);

/* Prints the counts. Gives false if some path was never taken on some named target. */
bool paths_report(FILE *out);

#endif
