/* Seeded input on which a request's result is in range and worth checking. */
#ifndef TOOLS_BENCH_DATA_H
#define TOOLS_BENCH_DATA_H

#include "common/request.h"

void fill_input(const request *asked, void *data, size_t bytes);

#endif
