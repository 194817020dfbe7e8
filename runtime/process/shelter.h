/* Shelters the compiler from the stack and the floating-point mode of the thread that calls. */
#ifndef RJ_RUNTIME_PROCESS_SHELTER_H
#define RJ_RUNTIME_PROCESS_SHELTER_H

#include "runtime/process/stack.h"

/* Runs the errand with enough stack for a compile, and in the default floating-point environment,
 * since the result is cached for callers in any mode. Returns the errand's status, or fails without
 * calling it if a stack is needed and cannot be had. */
rj_status rj_shelter(rj_errand errand, void *argument);

#endif
