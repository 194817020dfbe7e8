/* A request's outputs, laid one after another in one run of memory. */
#ifndef TOOLS_COMMON_RESULTS_H
#define TOOLS_COMMON_RESULTS_H

#include "common/mapping.h"
#include "common/request.h"

typedef struct {
    mapping memory;
    void *at[RJ_MAX_OUTPUTS]; /* each output's element whose indices are all 0 */
} results;

/* With each output padded to a cache line. SIZE_MAX if that overflows. */
size_t results_size(const request *asked);
/* Keeps the memory that `held` has, if it is enough. The caller unmaps it. */
bool results_reserve(results *held, const request *asked, problem *why);

#endif
