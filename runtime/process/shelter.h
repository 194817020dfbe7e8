/* Shelters the compiler and the linker from the stack and the floating-point mode of the
 * thread that calls. */
#ifndef RJ_RUNTIME_PROCESS_SHELTER_H
#define RJ_RUNTIME_PROCESS_SHELTER_H

#include "runtime/process/stack.h"

/* Runs the errand with enough stack for a compile, and in the default floating-point environment,
 * since the result is cached for callers in any mode. Returns the errand's status, or fails without
 * calling it if a stack is needed and cannot be had. */
rj_status rj_shelter(rj_errand errand, void *argument);

/* The same for freeing, which returns RJ_OK and must happen. It takes little stack, so it stays on
 * the thread's own if no other can be had. */
void rj_shelter_cleanup(rj_errand errand, void *argument);

#endif
