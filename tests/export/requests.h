/* Random requests of every kind, for the host to choose a CPU for. */
#ifndef RJ_TESTS_REQUESTS_H
#define RJ_TESTS_REQUESTS_H

#include "tests/support/random.h"
#include "tests/support/request.h"

/* A reduction in any form or of any view, a quantised mean, or a tile. */
test_request draw_any_request(random_source *rng);
/* The same, with most extents and some strides left to the call. */
test_request draw_flexible_request(random_source *rng);

#endif
