/* The parts of a random normalisation. */
#ifndef RJ_TESTS_NORM_DRAW_H
#define RJ_TESTS_NORM_DRAW_H

#include "tests/support/draw.h"

/* The five ops, and normalize with p = 1. */
enum { NORM_COUNT = 6 };

/* Keeps the request's axes. */
void norm_choose(test_request *request, int norm);
/* eps or scale, NaN skipping, statistics and a result type, each where the op takes it. */
void norm_draw_attributes(random_source *rng, test_request *request);
/* Masks, weights and a bias, in any order. */
void norm_draw_sides(random_source *rng, test_request *request);
/* Gives the result the data's strides, unless the data overlap themselves. */
void norm_mirror_strides(test_request *request);
/* All of the above for a request that has its op and layout. Most can then work in place. */
void norm_draw_rest(random_source *rng, test_request *request);

#endif
