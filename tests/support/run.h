/* Runs a kernel on a trial's operands. False sets the trial's `failure`. */
#ifndef RJ_TESTS_RUN_H
#define RJ_TESTS_RUN_H

#include "tests/support/trial.h"

/* Gives false if the function faults, as it does on a guard page. */
bool run_function(trial *t, rj_function function);
bool run_kernel(trial *t, const rj_kernel *kernel, const rj_run_options *options);
bool run_by_policy(trial *t, rj_context *context, const rj_run_options *options);
/* Runs the function against one guard and then the other, for the same bits and clean gaps. */
bool run_at_both_guards(trial *t, rj_function function);

/* Until a call with NULL, a crash that cannot be survived prints this trial first. */
void run_blame(const trial *t, const char *heading);

#endif
