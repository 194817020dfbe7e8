/* The masks and weights of a sweep's requests, and its normalisations. */
#ifndef TOOLS_BENCH_WORKLOADS_SWEEP_OPERANDS_H
#define TOOLS_BENCH_WORKLOADS_SWEEP_OPERANDS_H

#include "bench/random.h"
#include "common/request.h"

/* Gives some reductions a mask, weights or both, and leaves the others as they are. */
bool draw_operands(generator *random, request *asked, problem *why);
/* Turns a reduction into a normalisation of the same slices, with the same mask. */
bool draw_normalisation(generator *random, request *asked, problem *why);

#endif
