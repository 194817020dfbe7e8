/* The op of a random median or quantile. */
#ifndef RJ_TESTS_SELECT_DRAW_H
#define RJ_TESTS_SELECT_DRAW_H

#include "tests/support/draw.h"

enum { METHOD_COUNT = RJ_METHOD_NORMAL_UNBIASED + 1 };

/* Keeps the request's axes. `method` is an rj_method, or METHOD_COUNT for the median. */
void select_choose(random_source *rng, test_request *request, int method);
/* The same with any method, and the median most often. */
void select_draw(random_source *rng, test_request *request);

#endif
