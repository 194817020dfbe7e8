/* Picks the kernel for a call whose shape may never come again. The flexible kernel follows from
 * the request and the CPU alone, and the twin that may replace it has the same bits. So a call's
 * bits never depend on other calls, or on what is cached. */
#ifndef RJ_RUNTIME_RUN_POLICY_H
#define RJ_RUNTIME_RUN_POLICY_H

#include "runtime/code/key.h"
#include "shape/plan/general.h"

/* What the caller's options ask of the policy. */
typedef struct {
    bool may_compile;
    uint32_t expected_calls;
} rj_wishes;

/* `exact` has an exact plan and its target, and is used up. If the kernel is flexible, `*binding`
 * is set. The caller releases the kernel. */
rj_status rj_pick_kernel(rj_context *context, rj_key *exact, rj_wishes wishes, rj_binding *binding,
                         rj_kernel **kernel);

#endif
