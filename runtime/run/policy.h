/* Picks the kernel for a call whose shape may never come again. The choice follows from the request
 * and the CPU alone, so a call's bits never depend on other calls, or on what is cached. */
#ifndef RJ_RUNTIME_RUN_POLICY_H
#define RJ_RUNTIME_RUN_POLICY_H

#include "runtime/code/key.h"
#include "shape/plan/general.h"

/* Turns the key of an exact plan into that of the kernel to run. If that is flexible, it sets
 * `*binding`. The key's hash need not be set beforehand. */
void rj_apply_policy(rj_key *key, rj_binding *binding);

#endif
