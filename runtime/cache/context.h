/* What the policy and accumulators need of a context, beyond the public functions. */
#ifndef RJ_RUNTIME_CACHE_CONTEXT_H
#define RJ_RUNTIME_CACHE_CONTEXT_H

#include "runtime/code/key.h"

/* Adds a reference, which needs an rj_context_destroy of its own. Returns `context`. */
rj_context *rj_context_retain(rj_context *context);
/* Finds the key's kernel in memory, in stock or in the folder, or compiles it if it may. The caller
 * releases it. */
rj_status rj_context_get(rj_context *context, const rj_key *key, bool may_compile,
                         rj_kernel **kernel);
/* Gives the key's kernel if it is in memory, or else NULL. Then it counts the call, and says
 * whether `enough_calls` have come before. */
rj_kernel *rj_context_recall(rj_context *context, const rj_key *key, uint32_t enough_calls,
                             bool *is_regular);

#endif
