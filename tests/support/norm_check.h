/* Judges a normalisation's outputs, for check_outputs. False sets the trial's `failure`. */
#ifndef RJ_TESTS_NORM_CHECK_H
#define RJ_TESTS_NORM_CHECK_H

#include "tests/support/trial.h"

bool check_norm(trial *t);
/* How the result's elements lie, slice by slice as the data's do. */
slicing norm_result_slices(const trial *t);

#endif
