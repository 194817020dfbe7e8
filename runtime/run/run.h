/* Checks a call of a kernel, and runs it. */
#ifndef RJ_RUNTIME_RUN_RUN_H
#define RJ_RUNTIME_RUN_RUN_H

#include "runtime/cache/kernel.h"

/* rj_kernel_run, for a kernel that the policy has picked for work of this size. `binding` is not
 * read if the kernel is exact. `options` may be NULL. */
rj_status rj_run_bound(const rj_kernel *kernel, const rj_binding *binding, rj_call_size size,
                       const void *const *inputs, void *const *outputs, size_t output_count,
                       const rj_run_options *options);

#endif
