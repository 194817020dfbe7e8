/* Runs a request with the kernel that the policy picks. */
#ifndef RJ_RUNTIME_RUN_ONE_CALL_H
#define RJ_RUNTIME_RUN_ONE_CALL_H

#include "runtime/code/key.h"

/* `key` has an exact plan and its target, and is used up. `options` may be NULL. */
rj_status rj_run_plan(rj_context *context, rj_key *key, const void *const *inputs,
                      void *const *outputs, size_t output_count, const rj_run_options *options);

#endif
