/* The parts of a random request. */
#ifndef RJ_TESTS_DRAW_H
#define RJ_TESTS_DRAW_H

#include "tests/support/random.h"
#include "tests/support/request.h"

enum { TARGET_COUNT = 7 };

/* The host, and then the CPUs whose schedules it can follow. */
extern const char *const test_targets[TARGET_COUNT];

/* Floats come up more often, since more can go wrong with them. */
rj_dtype draw_dtype(random_source *rng);
test_request on_any_target(random_source *rng, rj_dtype dtype);
/* With a target, axes and a layout, which is mostly small. It has no statistic yet. */
test_request draw_request(random_source *rng, rj_dtype dtype);
/* Makes some of the inputs byte-swapped, unaligned or packed. */
void draw_storage(random_source *rng, test_request *request);
/* Makes the request flexible, and leaves some of its extents and strides to the call. */
void draw_unknowns(random_source *rng, test_request *request);
/* Different statistics in any order, all of which have a value for the request's slices. */
void draw_stats(random_source *rng, test_request *request, int count);
/* NaN skipping, last_index, keepdims and a correction, where the statistics use them. */
void draw_attributes(random_source *rng, test_request *request);
/* Strides for the request's outputs, so this comes last. */
void draw_out_strides(random_source *rng, test_request *request);
/* Asks for the result type, unless it cannot hold the request's indices or counts. */
void ask_for_result(test_request *request, rj_dtype result);

#endif
