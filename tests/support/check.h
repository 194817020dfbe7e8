/* Judges a trial's outputs, whatever wrote them. False sets the trial's `failure`. */
#ifndef RJ_TESTS_CHECK_H
#define RJ_TESTS_CHECK_H

#include "tests/support/trial.h"

/* Every element against the reference (a copy's bit for bit), and then check_gaps. */
bool check_outputs(trial *t);
/* Every element of one output against a result known beforehand. */
bool check_known(trial *t, int output, const exact_result *exact);
/* One element, which is number `index` in C order and lies at `offset`. */
bool check_element(trial *t, int output, int64_t index, int64_t offset, const exact_result *exact);
/* Nothing was written between or around the outputs' elements. */
bool check_gaps(trial *t);

#endif
