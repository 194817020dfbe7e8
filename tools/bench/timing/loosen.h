/* The flexible request that --versus flexible sets against an exact one. */
#ifndef TOOLS_BENCH_TIMING_LOOSEN_H
#define TOOLS_BENCH_TIMING_LOOSEN_H

#include "common/request.h"

/* Every extent becomes unknown, and every stride but 0 and 1 unless the input is dense in C order.
 * A short innermost axis stays known, as a user would declare channels. Masks and weights follow
 * the data, except where they are broadcast. `result` is not renewed. */
request loosen(const request *exact);

#endif
