/* Holds a median's or a quantile's outputs against a plain sort of each slice. */
#ifndef RJ_TESTS_SELECT_CHECK_H
#define RJ_TESTS_SELECT_CHECK_H

#include "tests/support/trial.h"

/* An element must come out as it is, with the sign of its zero. Anything between two is held to the
 * bounds of docs/numerics.md, in binary128. */
bool check_selection(trial *t);

#endif
